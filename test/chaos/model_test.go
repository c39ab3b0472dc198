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
	// hasTopic is by username, and ladderReaches by team.
	hasTopic, ladderReaches map[string]bool
}

func (w *world) model(state faketerdut.State) facts {
	m := &model{world: w, state: state, days: map[string][]string{}, hasTopic: map[string]bool{veteran: true}, ladderReaches: map[string]bool{}}
	m.schedules = map[string]v1alpha1.TerdutScheduleSpec{}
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
	holder := m.rota(team)[0]
	sound := len(m.teamInTerdut(team).Integrations) > 0 && m.answersToday(team, holder)
	for _, member := range obj.Spec.Members {
		m.member(team, string(member.Username), strings.ToLower(cmp.Or(string(member.Role), "member")))
		sound = sound && m.hasTopic[string(member.Username)]
	}
	pages := m.hasTopic[holder] || m.ladderReaches[team]
	if sound && !pages && holder == "" && m.hasTopic[m.rota(serverWide)[0]] {
		m.active(obj, metav1.ConditionUnknown)
	} else {
		m.active(obj, verdict[sound && pages])
	}
}

var verdict = map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}

func (m *model) expectSwitch(team string, obj *v1alpha1.TerdutDeadmanSwitch) {
	timeout := m.timeout(team, obj)
	m.deadman(team, switchName(obj), obj.Spec.Matcher, timeout, cmp.Or(obj.Spec.Severity, "critical"))
	m.active(obj, verdict[m.arrives(obj.Spec, timeout)])
}

func (m *model) expectRule(team string, obj *v1alpha1.TerdutEscalationRule) {
	m.ladder(team, obj.Spec.RepeatCount, obj.Spec.FallbackTopic)
	m.ladderReaches[team] = obj.Spec.FallbackTopic != ""
	for i, level := range obj.Spec.Levels {
		// Two targets may come to the same, and nobody is paged twice. "" is whoever is on call.
		paged := map[string]bool{}
		for _, target := range level.Targets {
			if target.Type == v1alpha1.TargetNextOnCall {
				paged[m.nextOnCall(team)] = true
			} else {
				paged[string(target.Username)] = true
			}
		}
		for user := range paged {
			kind := "user"
			if user == "" {
				kind = "oncall"
			}
			m.target(team, i, seconds[level.Timeout], kind, user)
			m.ladderReaches[team] = m.ladderReaches[team] || m.hasTopic[user] && m.answersToday(team, user)
		}
	}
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
