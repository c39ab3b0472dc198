package alertsource

import (
	"cmp"
	"context"
	"maps"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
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
	// labels are unique to this source, so that another source's heartbeat cannot hide that this one has stopped.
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

func (h heartbeat) prometheusRule() *monitoringv1.PrometheusRule {
	set := maps.Clone(h.labels)
	delete(set, labelAlertName)
	set["severity"] = "none" // Routes that page by severity then ignore the heartbeat.
	expr, summary := "vector(1)", "Always firing."
	if own := h.source.Spec.Heartbeat.Expr; own != "" {
		expr, summary = own, "Firing while all is well."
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

// deadmanSwitch inherits the deletion policy, so that it is orphaned with its source when the
// whole namespace goes.
func (h heartbeat) deadmanSwitch() *v1alpha1.TerdutDeadmanSwitch {
	spec := h.source.Spec
	return &v1alpha1.TerdutDeadmanSwitch{Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef:        spec.TeamRef,
		Matcher:        cmp.Or(spec.Heartbeat.Matcher, h.labels.String()),
		Timeout:        spec.Heartbeat.Timeout,
		Severity:       cmp.Or(spec.Heartbeat.Severity, deadman.DefaultSeverity),
		PauseFrom:      spec.Heartbeat.PauseFrom,
		PauseUntil:     spec.Heartbeat.PauseUntil,
		Suspend:        spec.Suspend,
		DeletionPolicy: spec.DeletionPolicy,
	}}
}

// activity says whether Terdut has had this heartbeat within the timeout.
func (h heartbeat) activity(ctx context.Context, scope service.Scope) *service.Activity {
	alerts, err := scope.Inventory.Alerts.Get(ctx, scope.ServerDriftCheck)
	if err != nil {
		return &service.Activity{Reason: service.Classify(err).Reason, Message: "Cannot tell whether the heartbeat arrives: " + err.Error()}
	}
	timeout, _ := h.source.Spec.Heartbeat.Timeout.Parse() // Ensure has validated it.
	for _, alert := range alerts.ByName[heartbeatAlert] {
		if alert.Labels[labelSourceUID] != h.labels[labelSourceUID] {
			continue
		}
		if alert.ReceivedAt.IsZero() {
			return &service.Activity{Reason: v1alpha1.ReasonUnsupported, Message: "Terdut lists the heartbeat, but not when it last arrived"}
		}
		if alerts.ReadAt.Sub(alert.ReceivedAt) <= timeout {
			return &service.Activity{Reason: v1alpha1.ReasonActive, Message: "The heartbeat arrives in Terdut"}
		}
	}
	if alerts.Cut {
		return &service.Activity{Reason: v1alpha1.ReasonUnsupported, Message: "Terdut has too many firing alerts to tell whether the heartbeat is among them"}
	}
	return &service.Activity{Reason: v1alpha1.ReasonInactive, Message: "Terdut has had no heartbeat within " + string(h.source.Spec.Heartbeat.Timeout) +
		". Check that spec.childLabels and this namespace meet the selectors of Prometheus (rules) and Alertmanager (configs), " +
		"that Alertmanager's matcher strategy lets the route see this namespace's alerts, and that Alertmanager can reach Terdut"}
}
