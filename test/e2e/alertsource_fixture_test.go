package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const (
	createIntegration = "POST " + integrationsRoute
	deleteIntegration = "DELETE " + integrationsRoute + "/{id}"
	createSwitch      = "POST " + switchesRoute
	updateSwitch      = "PUT " + switchesRoute + "/{id}"
	deleteSwitch      = "DELETE " + switchesRoute + "/{id}"
)

// family is an alert source, and handles on the children that it may have.
type family struct {
	source    *v1alpha1.TerdutAlertSource
	secret    *corev1.Secret
	route     *monitoringv1alpha1.AlertmanagerConfig
	rule      *monitoringv1.PrometheusRule
	beatRoute *monitoringv1alpha1.AlertmanagerConfig
	deadman   *v1alpha1.TerdutDeadmanSwitch
}

// family asks for every child.
func (w *world) family(team, name string) family {
	source := w.alertSource(team, name)
	source.Spec.Heartbeat = &v1alpha1.Heartbeat{}
	source.Spec.Route = &v1alpha1.Route{Matchers: []v1alpha1.RouteMatcher{{Name: "severity", Value: "critical"}}}
	return familyOf(source)
}

func familyOf(source *v1alpha1.TerdutAlertSource) family {
	named := func(suffix string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name + suffix}
	}
	return family{
		source:    source,
		secret:    &corev1.Secret{ObjectMeta: named("-webhook")},
		route:     &monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named("")},
		rule:      &monitoringv1.PrometheusRule{ObjectMeta: named("-heartbeat")},
		beatRoute: &monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: named("-heartbeat")},
		deadman:   &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: named("-heartbeat")},
	}
}

func (f family) children() []client.Object {
	return []client.Object{f.secret, f.route, f.beatRoute, f.rule, f.deadman}
}

// readyFamily makes the team payments and its source prometheus, reads the children, and takes the writes.
func (w *world) readyFamily() family {
	w.t.Helper()
	w.readyTeam("payments")
	f := w.family("payments", "prometheus")
	w.apply(f.source)
	w.refresh(f.children()...)
	w.terdut.expectRoutes(createIntegration, createSwitch)
	return f
}

// generated lists whatever in the world carries the label of a child.
func (w *world) generated() []client.Object {
	var children []client.Object
	for _, object := range listIn(w.t.Context(), w, &corev1.SecretList{}, &monitoringv1alpha1.AlertmanagerConfigList{},
		&monitoringv1.PrometheusRuleList{}, &v1alpha1.TerdutDeadmanSwitchList{}) {
		if object.GetLabels()["terdut.ryuvia.com/managed"] == "true" {
			children = append(children, object)
		}
	}
	return children
}

func described(objects ...client.Object) []string {
	return show(objects, func(object client.Object) (string, bool) { return describe(object), true })
}

func (f family) url() string { return string(f.secret.Data["url"]) }

// heartbeat gives the labels of the alert that Prometheus would make of the generated rule.
func (f family) heartbeat() map[string]string {
	rule := f.rule.Spec.Groups[0].Rules[0]
	labels := maps.Clone(rule.Labels)
	labels["alertname"] = rule.Alert
	return labels
}

// webhookURLs gives the URL of each of the integrations of the team payments, oldest first. It also has the world
// watch for their keys, which may be gone by the time that the test ends.
func (b *backend) webhookURLs() []string {
	return show(payments(b.Snapshot()).Integrations, func(integration faketerdut.Integration) (string, bool) {
		b.w.keepSecret(integration.Key)
		return b.url + "/api/integrations/" + integration.Key + "/alertmanager", true
	})
}

// sendWebhook does the last step of an Alertmanager.
func sendWebhook(t *testing.T, url string, labels map[string]string) {
	t.Helper()
	type alert struct {
		Status string            `json:"status"`
		Labels map[string]string `json:"labels"`
	}
	postJSON(t, url, map[string][]alert{"alerts": {{Status: "firing", Labels: labels}}})
}

func postJSON[T any](t *testing.T, url string, message T) {
	t.Helper()
	body, err := json.Marshal(message)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	equal(t, "the status of the reply", response.StatusCode, http.StatusOK)
}

// age moves all that Terdut has received into the past, since a heartbeat's timeout is minutes at the least.
func (b *backend) age(by time.Duration) {
	b.Edit(func(s *faketerdut.State) {
		for i := range s.Alerts {
			s.Alerts[i].ReceivedAt = s.Alerts[i].ReceivedAt.Add(-by)
		}
		for _, team := range s.Teams {
			for i, sw := range team.Switches {
				if !sw.LastHeartbeat.IsZero() {
					team.Switches[i].LastHeartbeat = sw.LastHeartbeat.Add(-by)
				}
			}
		}
	})
}

// openIncidents words each as its team and the name of its alert or switch.
func (b *backend) openIncidents() []string {
	state := b.Snapshot()
	var open []string
	for _, team := range state.Teams {
		open = append(open, show(team.Switches, func(sw faketerdut.Switch) (string, bool) {
			return team.Name + ": " + sw.Name, sw.IncidentID != 0
		})...)
		open = append(open, show(state.Incidents, func(i faketerdut.Incident) (string, bool) {
			return team.Name + ": " + i.Title, i.TeamID == team.ID && i.SwitchID == 0 && i.ResolvedAt.IsZero()
		})...)
	}
	return open
}
