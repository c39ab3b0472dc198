package alertsource

import (
	"cmp"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// defaultRepeatInterval is well under kube-prometheus-stack's 12h, since Terdut expires alerts that are not repeated.
const defaultRepeatInterval = "1h"

// The heartbeat and the alerts each have their own AlertmanagerConfig. A config has only one top route. To let both
// through, that route would have to match every alert of the namespace, and none of them would then reach
// Alertmanager's default receiver.

// route gives the heartbeat's route. Its repeat interval is just under the group interval, so it sends every minute.
func (h heartbeat) route() *monitoringv1alpha1.AlertmanagerConfig {
	return toWebhook(h.source, false, monitoringv1alpha1.Route{
		Matchers: []monitoringv1alpha1.Matcher{
			{Name: labelAlertName, Value: heartbeatAlert, MatchType: monitoringv1alpha1.MatchEqual},
			{Name: labelSourceUID, Value: h.labels[labelSourceUID], MatchType: monitoringv1alpha1.MatchEqual},
		},
		GroupWait:      new(monitoringv1.NonEmptyDuration("0s")),
		GroupInterval:  new(monitoringv1.NonEmptyDuration("1m")),
		RepeatInterval: new(monitoringv1.NonEmptyDuration("50s")),
	})
}

// alertsRoute gives the route for ordinary alerts. It leaves out all heartbeats, since another source's heartbeat would
// open an incident in this team. It also leaves out kube-prometheus's InfoInhibitor, which fires only to silence other
// alerts.
func alertsRoute(obj *v1alpha1.TerdutAlertSource, clusterName string) *monitoringv1alpha1.AlertmanagerConfig {
	matchers := []monitoringv1alpha1.Matcher{
		{Name: labelAlertName, Value: heartbeatAlert, MatchType: monitoringv1alpha1.MatchNotEqual},
		{Name: labelAlertName, Value: "InfoInhibitor", MatchType: monitoringv1alpha1.MatchNotEqual},
	}
	// This matcher lets every alert through, since no alert has the label. Its purpose is to put the clusterName into
	// the route's group keys, which Alertmanager builds from the matchers. If two clusters had the same group key, the
	// second cluster's alert would join the first one's incident and page nobody.
	if clusterName != "" {
		matchers = append(matchers, monitoringv1alpha1.Matcher{Name: "terdut_group_key", Value: clusterName, MatchType: monitoringv1alpha1.MatchNotEqual})
	}
	spec := obj.Spec.Route
	for _, m := range spec.Matchers {
		matchers = append(matchers, monitoringv1alpha1.Matcher{
			Name: m.Name, Value: m.Value, MatchType: cmp.Or(monitoringv1alpha1.MatchType(m.MatchType), monitoringv1alpha1.MatchEqual),
		})
	}
	route := monitoringv1alpha1.Route{
		Matchers: matchers, GroupBy: spec.GroupBy,
		GroupWait: interval(spec.GroupWait), GroupInterval: interval(spec.GroupInterval),
		RepeatInterval: interval(cmp.Or(spec.RepeatInterval, defaultRepeatInterval)),
	}
	// An absent groupBy gets the default. An empty groupBy is left out, so the route inherits its parent's grouping.
	if spec.GroupBy == nil {
		route.GroupBy = []string{labelAlertName, "namespace"}
	}
	return toWebhook(obj, true, route)
}

type duration interface {
	~string
	Parse() (time.Duration, error)
}

// interval writes a duration in Alertmanager's format, which allows 1h30m but not 1.5h.
func interval[D duration](d D) *monitoringv1.NonEmptyDuration {
	if d == "" {
		return nil
	}
	length, _ := d.Parse() // Ensure has validated it.
	return new(monitoringv1.NonEmptyDuration(model.Duration(length).String()))
}

func toWebhook(obj *v1alpha1.TerdutAlertSource, sendResolved bool, route monitoringv1alpha1.Route) *monitoringv1alpha1.AlertmanagerConfig {
	url := cmp.Or(obj.Spec.ExistingURLSecretRef, &v1alpha1.SecretKeyReference{Name: namesOf(obj).secret, Key: keyURL})
	route.Receiver = "terdut"
	return &monitoringv1alpha1.AlertmanagerConfig{Spec: monitoringv1alpha1.AlertmanagerConfigSpec{
		Route: &route,
		Receivers: []monitoringv1alpha1.Receiver{{
			Name: route.Receiver,
			WebhookConfigs: []monitoringv1alpha1.WebhookConfig{{
				SendResolved: &sendResolved,
				URLSecret:    &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: url.Name}, Key: url.Key},
			}},
		}},
	}}
}
