package chaos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// model works out from the manifests the facts that must come to hold.
type model struct {
	*world
	facts
	// state is read only where the manual leaves a choice to history: who holds today or a day that no layer covers, and
	// how much more than the time left a pause adds.
	state faketerdut.State
	// days are the holders from today on, by team.
	days map[string][]string
	// schedules are the specs behind those days.
	schedules map[string]v1alpha1.TerdutScheduleSpec
	// ladders has whom each team's ladder pages.
	ladders map[string][]string
	// hasTopic is by username, and hasFallback by team.
	hasTopic, hasFallback map[string]bool
}

func (w *world) model(state faketerdut.State) facts {
	m := &model{world: w, state: state, days: map[string][]string{}, hasTopic: map[string]bool{veteran: true}, hasFallback: map[string]bool{}}
	m.schedules, m.ladders = map[string]v1alpha1.TerdutScheduleSpec{}, map[string][]string{}
	// A ladder depends on the users and the schedule, and a team's Active on all three.
	rank := map[string]int{"TerdutEscalationRule": 1, "TerdutTeam": 2}
	manifests := manifestsOf[client.Object](w)
	slices.SortStableFunc(manifests, func(a, b client.Object) int { return rank[kindOf(a)] - rank[kindOf(b)] })
	for _, manifest := range manifests {
		m.expect(manifest)
	}
	m.team(adoptedTeam) // It is orphaned, so it outlives its manifest.
	m.expectShifts(adoptedTeam)
	m.expectShifts(serverWide)
	return m.facts
}

func (m *model) teamInTerdut(name string) *faketerdut.Team {
	return cmp.Or(m.state.Team(name), &faketerdut.Team{})
}

func (m *model) expect(manifest client.Object) {
	switch obj := manifest.(type) {
	case *v1alpha1.TerdutServer:
		m.object(obj, v1alpha1.ReasonConnected)
	case *v1alpha1.TerdutServerBinding:
		m.object(obj, v1alpha1.ReasonBound)
	case *v1alpha1.TerdutUser:
		if m.applies(obj) {
			m.expectUser(obj)
		}
	case *v1alpha1.TerdutTeam:
		if m.applies(obj) {
			m.expectTeam(obj)
		}
	case *v1alpha1.TerdutDeadmanSwitch:
		inTeam(m, obj, &obj.Spec.TeamRef, m.expectSwitch)
	case *v1alpha1.TerdutEscalationRule:
		inTeam(m, obj, &obj.Spec.TeamRef, m.expectRule)
	case *v1alpha1.TerdutSchedule:
		inTeam(m, obj, obj.Spec.TeamRef, m.expectSchedule)
	case *v1alpha1.TerdutAlertSource:
		inTeam(m, obj, &obj.Spec.TeamRef, m.expectSource)
	}
}

// inTeam expects nothing in Terdut for an object whose team has no manifest.
func inTeam[T client.Object](m *model, obj T, ref *v1alpha1.TeamReference, expect func(team string, obj T)) {
	team := serverWide
	if ref != nil {
		manifest, exists := m.manifests[ref.Name].(*v1alpha1.TerdutTeam)
		if !exists {
			m.object(obj, v1alpha1.ReasonTeamNotFound)
			return
		}
		team = teamName(manifest)
	}
	if m.applies(obj) {
		expect(team, obj)
	}
}

// applies expects the object to be Ready, unless it must wait for its twin.
func (m *model) applies(obj client.Object) bool {
	if !m.owns(obj) {
		m.object(obj, v1alpha1.ReasonConflict)
		return false
	}
	m.object(obj, v1alpha1.ReasonApplied)
	return true
}

func username(obj *v1alpha1.TerdutUser) string { return cmp.Or(string(obj.Spec.Username), obj.Name) }
func teamName(obj *v1alpha1.TerdutTeam) string { return cmp.Or(string(obj.Spec.Name), obj.Name) }

func switchName(obj *v1alpha1.TerdutDeadmanSwitch) string {
	return cmp.Or(string(obj.Spec.Name), obj.Namespace+"/"+obj.Name)
}

func (m *model) expectUser(obj *v1alpha1.TerdutUser) {
	var topic string
	if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
		topic = m.topics[ref.Key]
	} else {
		topic = *obj.Spec.NtfyTopic
	}
	m.user(username(obj), obj.Spec.Email, topic)
	m.hasTopic[username(obj)] = topic != ""
}

func (m *model) expectTeam(obj *v1alpha1.TerdutTeam) {
	team := teamName(obj)
	if team != adoptedTeam {
		m.team(team)
		m.expectShifts(team)
	}
	for _, member := range obj.Spec.Members {
		m.member(team, string(member.Username), strings.ToLower(cmp.Or(string(member.Role), "member")))
	}

	paged, hasLadder := m.ladders[team]
	if !hasLadder {
		paged = []string{onCall}
	}
	var reaches, hasTopic bool
	for _, user := range paged {
		reaches, hasTopic = reaches || m.reachable(team, user), hasTopic || m.hasTopic[cmp.Or(user, m.rota(team)[0])]
	}
	reaches = reaches || !hasTopic && m.hasFallback[team]
	onlyServerWide := slices.Contains(paged, onCall) && m.rota(team)[0] == "" && m.hasTopic[m.rota(serverWide)[0]]
	if alertsArrive := len(m.teamInTerdut(team).Integrations) > 0; alertsArrive && !reaches && onlyServerWide {
		m.active(obj, metav1.ConditionUnknown)
	} else {
		m.active(obj, verdict[alertsArrive && reaches])
	}
}

// onCall stands for whoever is on call, among usernames.
const onCall = ""

func (m *model) reachable(team, user string) bool {
	user = cmp.Or(user, m.rota(team)[0])
	return m.hasTopic[user] && m.answersToday(team, user)
}

var verdict = map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}

func (m *model) expectSwitch(team string, obj *v1alpha1.TerdutDeadmanSwitch) {
	timeout := m.timeout(team, obj)
	m.deadman(team, switchName(obj), obj.Spec.Matcher, timeout, cmp.Or(obj.Spec.Severity, "critical"))
	m.active(obj, verdict[m.arrives(obj.Spec, timeout)])
}

func (m *model) expectRule(team string, obj *v1alpha1.TerdutEscalationRule) {
	m.ladder(team, obj.Spec.RepeatCount, obj.Spec.FallbackTopic)
	m.hasFallback[team] = obj.Spec.FallbackTopic != ""
	for i, level := range obj.Spec.Levels {
		paged := m.pagedBy(team, level)
		slices.Sort(paged)
		for _, user := range slices.Compact(paged) { // Two targets may come to the same, and nobody is paged twice.
			kind := "user"
			if user == onCall {
				kind = "oncall"
			}
			m.target(team, i, seconds[level.Timeout], kind, user)
			m.ladders[team] = append(m.ladders[team], user)
		}
	}
}

// pagedBy follows docs/kinds/terdutescalationrule.md.
func (m *model) pagedBy(team string, level v1alpha1.Level) (present []string) {
	var away []string
	for _, target := range level.Targets {
		switch {
		case target.Type == v1alpha1.TargetNextOnCall:
			present = append(present, m.nextOnCall(team))
		case isAway(m.schedules[team], target.Username, inDays(0)) && !m.hasLeft(m.schedules[team], target.Username, inDays(0)):
			away = append(away, string(target.Username))
		default:
			present = append(present, string(target.Username))
		}
	}
	switch next := m.nextOnCall(team); {
	case len(present) > 0:
		return present
	case m.reachable(team, next):
		return []string{next}
	case m.reachable(team, onCall):
		return []string{onCall}
	}
	return away
}

func (m *model) expectSource(team string, obj *v1alpha1.TerdutAlertSource) {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: obj.Namespace, Name: name} }
	secret := &corev1.Secret{ObjectMeta: named(cmp.Or(obj.Spec.SecretName, obj.Name+"-webhook"))}
	m.object(secret, exists)
	m.integration(team, fmt.Sprintf("%s/%s-%s", obj.Namespace, obj.Name, obj.UID[:8]), client.ObjectKeyFromObject(secret))

	heartbeat := obj.Spec.Heartbeat
	if route := obj.Spec.Route; route != nil {
		groupBy := route.GroupBy
		if groupBy == nil {
			groupBy = []string{"alertname", "namespace"}
		}
		m.object(&monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named(obj.Name)},
			grouping(groupBy, string(route.GroupWait), string(route.GroupInterval), cmp.Or(string(route.RepeatInterval), "1h")))
	}
	if heartbeat != nil {
		child := heartbeatSwitch(obj)
		m.object(&monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named(child.Name)}, grouping(nil, "0s", "1m", "50s"))
		child.Spec = v1alpha1.TerdutDeadmanSwitchSpec{
			Matcher: fmt.Sprintf("alertname=TerdutHeartbeat,namespace=%s,terdut_source=%s,terdut_source_uid=%s", obj.Namespace, obj.Name, obj.UID),
			TeamRef: obj.Spec.TeamRef, Timeout: heartbeat.Timeout, Severity: heartbeat.Severity,
			PauseFrom: heartbeat.PauseFrom, PauseUntil: heartbeat.PauseUntil,
		}
		m.object(&monitoringv1.PrometheusRule{ObjectMeta: child.ObjectMeta}, exists)
		m.object(child, v1alpha1.ReasonApplied)
		m.expectSwitch(team, child)
		m.active(obj, verdict[m.arrives(child.Spec, m.timeout(team, child))])
	}
}

func heartbeatSwitch(source *v1alpha1.TerdutAlertSource) *v1alpha1.TerdutDeadmanSwitch {
	return &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name + "-heartbeat"}}
}
