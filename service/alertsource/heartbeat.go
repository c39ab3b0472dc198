package alertsource

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

const (
	heartbeatAlert = "TerdutHeartbeat"
	labelAlertName = "alertname"
	labelSourceUID = "terdut_source_uid"
)

// heartbeat is the alert that a source sends all the time.
type heartbeat struct {
	source *v1alpha1.TerdutAlertSource
	// labels are unique to this source. Otherwise another source's heartbeat could hide that this one has stopped.
	labels labels.Set
}

func heartbeatOf(obj *v1alpha1.TerdutAlertSource, clusterName string) heartbeat {
	set := labels.Set{
		labelAlertName: heartbeatAlert,
		// prometheus-operator lets a route see only alerts with its own namespace in this label.
		"namespace":     obj.Namespace,
		"terdut_source": obj.Name,
		labelSourceUID:  string(obj.UID),
	}
	if clusterName != "" {
		set["terdut_cluster"] = clusterName
	}
	return heartbeat{source: obj, labels: set}
}

func timeoutOf(spec *v1alpha1.Heartbeat) v1alpha1.Duration { return cmp.Or(spec.Timeout, "5m") }

func (h heartbeat) prometheusRule() *monitoringv1.PrometheusRule {
	set := maps.Clone(h.labels)
	delete(set, labelAlertName)
	set["severity"] = "none" // Routes that page by severity then ignore the heartbeat.
	expr, summary := h.source.Spec.Heartbeat.Expr, "Firing while all is well."
	if expr == "" {
		expr, summary = "vector(1)", "Always firing."
	}
	return &monitoringv1.PrometheusRule{Spec: monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{{
		Name: "terdut-heartbeat",
		Rules: []monitoringv1.Rule{{
			Alert:       heartbeatAlert,
			Expr:        intstr.FromString(expr),
			Labels:      set,
			Annotations: map[string]string{"summary": summary + " Terdut opens an incident when it stops arriving."},
		}},
	}}}}
}

// matcher gives the switch's matcher, and the time at which the matcher will change, or zero. After an edit, the
// heartbeat keeps its old labels until Prometheus and Alertmanager have reloaded. The switch must go on matching the
// old labels, or the heartbeat would open an incident.
func (h heartbeat) matcher(current *v1alpha1.TerdutDeadmanSwitch, now time.Time) (matcher string, changesAt time.Time) {
	const uidTerm = "," + labelSourceUID + "=" // The terms are sorted, so the UID is the last.
	currentMatcher := cmp.Or(current, &v1alpha1.TerdutDeadmanSwitch{}).Spec.Matcher
	withAnyUID, _, _ := strings.Cut(currentMatcher, uidTerm)
	withOurUID := withAnyUID + uidTerm + string(h.source.UID)
	withoutCluster := heartbeatOf(h.source, "").labels.String()
	reloaded := h.source.CreationTimestamp.Add(deadman.ReloadTime)
	switch {
	case withOurUID != h.labels.String() && withOurUID != withoutCluster:
		return h.labels.String(), time.Time{}
	case currentMatcher != withOurUID && now.Before(reloaded):
		// The switch was made for an earlier source of this name, whose heartbeat may still arrive.
		return withAnyUID, reloaded
	default:
		// If the server got its clusterName after the switch was made, the matcher stays without that label.
		return withOurUID, time.Time{}
	}
}

// deadmanSwitch gives the heartbeat's switch. The switch has the source's deletion policy, since the garbage collector
// may delete the switch before the source.
func (h heartbeat) deadmanSwitch(matcher string) *v1alpha1.TerdutDeadmanSwitch {
	spec := h.source.Spec
	return &v1alpha1.TerdutDeadmanSwitch{Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef:        spec.TeamRef,
		Matcher:        cmp.Or(spec.Heartbeat.Matcher, matcher),
		Timeout:        timeoutOf(spec.Heartbeat),
		Severity:       cmp.Or(spec.Heartbeat.Severity, deadman.DefaultSeverity),
		PauseFrom:      spec.Heartbeat.PauseFrom,
		PauseUntil:     spec.Heartbeat.PauseUntil,
		Suspend:        spec.Suspend,
		DeletionPolicy: spec.DeletionPolicy,
	}}
}

// activeCondition looks for the heartbeat by its own labels, since the switch's matcher may be in a syntax that the
// operator does not know. The timeout includes any pause that the switch has applied.
func (h heartbeat) activeCondition(
	ctx context.Context, scope converge.Scope, child *v1alpha1.TerdutDeadmanSwitch,
) *converge.ActiveCondition {
	timeout, _ := timeoutOf(h.source.Spec.Heartbeat).Parse() // Ensure has validated it.
	status := cmp.Or(child, &v1alpha1.TerdutDeadmanSwitch{}).Status
	if status.LastApplied != nil {
		timeout += time.Duration(status.LastApplied.Pause.Seconds) * time.Second
	}
	advice := "Check that spec.childLabels and this namespace meet the selectors of Prometheus (rules) and Alertmanager (configs), " +
		"that Alertmanager's matcher strategy lets the route see this namespace's alerts, and that Alertmanager can reach Terdut"
	if h.source.Spec.Heartbeat.Expr != "" {
		advice = "Run spec.heartbeat.expr in Prometheus: it must be valid, and return a series. " + advice
	}
	active, _ := deadman.Heartbeat{
		Labels: labels.Set{labelAlertName: heartbeatAlert, labelSourceUID: h.labels[labelSourceUID]}, Timeout: timeout, Switch: status.Remote, Advice: advice,
	}.ActiveCondition(ctx, scope)
	switch {
	case active.Reason != v1alpha1.ReasonActive:
		return active
	case meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionActive):
		return converge.Inactive("The heartbeat arrives in Terdut, but TerdutDeadmanSwitch %s is not Active; see its conditions", child.Name)
	case status.SwitchID == 0:
		return converge.CannotTell("whether a switch waits for the heartbeat", converge.Errorf(v1alpha1.ReasonChildNotReady, "see the Ready condition"))
	}
	return active
}
