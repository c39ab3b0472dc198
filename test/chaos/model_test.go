package chaos

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// model works out, from the manifests alone, the facts that must come to hold.
type model struct {
	*world
	facts
	// onCall says who must hold today in each team: a name, or anyone.
	onCall map[string]string
	// beforeStart is the days, by team and date, that keep whoever an earlier manifest gave them to.
	beforeStart map[string]bool
}

const anyone = "anyone"

func (w *world) model() *model {
	m := &model{world: w, onCall: map[string]string{}, beforeStart: map[string]bool{}}
	m.team(adoptedTeam) // It is orphaned, so it outlives its manifest.
	for _, manifest := range manifestsOf[client.Object](w) {
		m.expect(manifest)
	}
	return m
}

func (m *model) expect(manifest client.Object) {
	switch obj := manifest.(type) {
	case *v1alpha1.TerdutServer:
		m.object(obj, v1alpha1.ReasonConnected)
	case *v1alpha1.TerdutServerBinding:
		m.object(obj, v1alpha1.ReasonBound)
	case *v1alpha1.TerdutUser:
		m.expectUser(obj)
	case *v1alpha1.TerdutTeam:
		m.expectTeam(obj)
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
	m.object(obj, v1alpha1.ReasonApplied)
	expect(team, obj)
}

func teamName(obj *v1alpha1.TerdutTeam) string { return cmp.Or(string(obj.Spec.Name), obj.Name) }

func (m *model) expectUser(obj *v1alpha1.TerdutUser) {
	m.object(obj, v1alpha1.ReasonApplied)
	topic := m.topics[obj.Name]
	if obj.Spec.NtfyTopic != nil {
		topic = *obj.Spec.NtfyTopic
	}
	m.user(obj.Name, obj.Spec.Email, topic)
}

func (m *model) expectTeam(obj *v1alpha1.TerdutTeam) {
	m.object(obj, v1alpha1.ReasonApplied)
	if obj.Name != adoptedTeam {
		m.team(teamName(obj))
	}
	for _, member := range obj.Spec.Members {
		m.member(teamName(obj), string(member.Username), strings.ToLower(cmp.Or(string(member.Role), "member")))
	}
}

func (m *model) expectSwitch(team string, obj *v1alpha1.TerdutDeadmanSwitch) {
	spec := obj.Spec
	m.deadman(team, cmp.Or(string(spec.Name), obj.Namespace+"/"+obj.Name), spec.Matcher, seconds[spec.Timeout], cmp.Or(spec.Severity, "critical"))
}

func (m *model) expectRule(team string, obj *v1alpha1.TerdutEscalationRule) {
	m.ladder(team, obj.Spec.RepeatCount, obj.Spec.FallbackTopic)
	for i, level := range obj.Spec.Levels {
		for _, target := range level.Targets {
			m.target(team, i, seconds[level.Timeout], strings.ToLower(string(target.Type)), string(target.Username))
		}
	}
}

func (m *model) expectSchedule(team string, obj *v1alpha1.TerdutSchedule) {
	spec := obj.Spec
	start, err := time.Parse(time.DateOnly, string(spec.StartDate))
	require.NoError(m.t, err)

	for ahead := range int(spec.HorizonDays) {
		day := today().AddDate(0, 0, ahead)
		date, holder := day.Format(time.DateOnly), ""
		if !day.Before(start) {
			shift := int64(day.Sub(start).Hours()) / 24 / spec.ShiftDays
			holder = string(spec.Users[shift%int64(len(spec.Users))])
			if ahead == 0 {
				holder = anyone // Nobody is relieved in the middle of a day, except by an override.
			}
		}
		for _, override := range spec.Overrides {
			if string(override.From) <= date && date <= string(override.To) {
				holder = string(override.Username)
			}
		}
		if holder != "" {
			m.shift(team, date, holder)
		}
		m.beforeStart[team+date] = holder == ""
		if ahead == 0 {
			m.onCall[team] = holder
		}
	}
}

func (m *model) expectSource(team string, obj *v1alpha1.TerdutAlertSource) {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: obj.Namespace, Name: name} }
	secret := &corev1.Secret{ObjectMeta: named(cmp.Or(obj.Spec.SecretName, obj.Name+"-webhook"))}
	m.object(secret, exists)
	m.integration(team, fmt.Sprintf("%s/%s-%s", obj.Namespace, obj.Name, obj.UID[:8]), client.ObjectKeyFromObject(secret))

	heartbeat := obj.Spec.Heartbeat
	if obj.Spec.Route != nil {
		m.object(&monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named(obj.Name)}, exists)
	}
	if heartbeat != nil {
		child := heartbeatSwitch(obj)
		m.object(&monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named(child.Name)}, exists)
		child.Spec = v1alpha1.TerdutDeadmanSwitchSpec{
			Matcher: fmt.Sprintf("alertname=TerdutHeartbeat,namespace=%s,terdut_source=%s,terdut_source_uid=%s", obj.Namespace, obj.Name, obj.UID),
			Timeout: heartbeat.Timeout, Severity: heartbeat.Severity,
		}
		m.object(&monitoringv1.PrometheusRule{ObjectMeta: child.ObjectMeta}, exists)
		m.object(child, v1alpha1.ReasonApplied)
		m.expectSwitch(team, child)
	}
}

func heartbeatSwitch(source *v1alpha1.TerdutAlertSource) *v1alpha1.TerdutDeadmanSwitch {
	return &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name + "-heartbeat"}}
}
