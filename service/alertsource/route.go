package alertsource

import (
	"cmp"
	"encoding/json"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// alertmanagerConfig gives the heartbeat and the alerts a route each, below one that sends
// nothing. Were the alerts' matchers on top, they would filter the heartbeat too.
func alertmanagerConfig(obj *v1alpha1.TerdutAlertSource, beat heartbeat) *monitoringv1alpha1.AlertmanagerConfig {
	ref := cmp.Or(obj.Spec.ExistingURLSecretRef, &v1alpha1.SecretKeyReference{Name: namesOf(obj).secret, Key: keyURL})
	spec := monitoringv1alpha1.AlertmanagerConfigSpec{
		Route:     &monitoringv1alpha1.Route{Receiver: "none"},
		Receivers: []monitoringv1alpha1.Receiver{{Name: "none"}},
	}
	add := func(route monitoringv1alpha1.Route, sendResolved bool) {
		raw, _ := json.Marshal(route) //nolint:errchkjson // A route without nested ones holds only strings.
		spec.Route.Routes = append(spec.Route.Routes, apiextensionsv1.JSON{Raw: raw})
		spec.Receivers = append(spec.Receivers, monitoringv1alpha1.Receiver{
			Name: route.Receiver,
			WebhookConfigs: []monitoringv1alpha1.WebhookConfig{{
				SendResolved: &sendResolved,
				URLSecret:    &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: ref.Name}, Key: ref.Key},
			}},
		})
	}
	if obj.Spec.Heartbeat != nil {
		add(heartbeatRoute(beat), false)
	}
	if obj.Spec.Route != nil {
		add(alertsRoute(obj.Spec.Route), true)
	}
	return &monitoringv1alpha1.AlertmanagerConfig{Spec: spec}
}

// heartbeatRoute repeats just under the group interval, so that every interval sends.
func heartbeatRoute(beat heartbeat) monitoringv1alpha1.Route {
	return monitoringv1alpha1.Route{
		Receiver: "heartbeat",
		Matchers: []monitoringv1alpha1.Matcher{
			{Name: labelAlertName, Value: heartbeatAlert, MatchType: monitoringv1alpha1.MatchEqual},
			{Name: labelSourceUID, Value: beat.labels[labelSourceUID], MatchType: monitoringv1alpha1.MatchEqual},
		},
		GroupWait:      new(monitoringv1.NonEmptyDuration("0s")),
		GroupInterval:  new(monitoringv1.NonEmptyDuration("1m")),
		RepeatInterval: new(monitoringv1.NonEmptyDuration("50s")),
	}
}

// alertsRoute leaves out the heartbeats of other sources, which would open an incident here.
func alertsRoute(route *v1alpha1.Route) monitoringv1alpha1.Route {
	matchers := []monitoringv1alpha1.Matcher{{Name: labelAlertName, Value: heartbeatAlert, MatchType: monitoringv1alpha1.MatchNotEqual}}
	for _, m := range route.Matchers {
		matchers = append(matchers, monitoringv1alpha1.Matcher{
			Name: m.Name, Value: m.Value, MatchType: cmp.Or(monitoringv1alpha1.MatchType(m.MatchType), monitoringv1alpha1.MatchEqual),
		})
	}
	return monitoringv1alpha1.Route{Receiver: "alerts", Matchers: matchers}
}
