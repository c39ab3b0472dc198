package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestARealAlertmanagerCarriesHeartbeatsAndAlertsToTheRightTeam(t *testing.T) {
	w := newWorld(t)
	// Both are in one namespace, and the second takes whatever is not critical, which a heartbeat is not.
	pay, search := w.family("payments", "pay"), w.family("search", "search")
	search.source.Spec.Route.Matchers = []v1alpha1.RouteMatcher{{Name: "severity", Value: "critical|info", MatchType: "!~"}}
	w.readyTeam("payments")
	w.readyTeam("search")
	w.apply(pay.source, search.source)
	w.refresh(append(pay.children(), search.children()...)...)
	alertmanager := w.startAlertmanager(pay.route, pay.beatRoute, search.route, search.beatRoute)

	// minutesPass lets each team hear its heartbeat again in each minute.
	minutesPass := func(minutes int, teams ...string) {
		t.Helper()
		for range minutes {
			w.terdut.age(time.Minute)
			since := time.Now()
			for _, team := range teams {
				w.eventually("a heartbeat for "+team, func() bool { return w.terdut.team(team).Switches[0].LastHeartbeat.After(since) })
			}
		}
	}
	alert := func(name, namespace, severity string) map[string]string {
		return map[string]string{"alertname": name, "namespace": namespace, "severity": severity}
	}

	w.awaitSilent(pay)
	alertmanager.fire(pay.heartbeat(), search.heartbeat())
	alertmanager.fire(alert("Elsewhere", "another", "critical"), alert("Chatter", w.namespace, "info"))
	minutesPass(6, "payments", "search")
	w.awaitActive(pay.source, search.source)
	equal(t, "the incidents so far", w.terdut.Snapshot().Incidents, nil)
	equal(t, "what is left to the default receiver", alertmanager.alertsOf("null"), []string{"Chatter", "Elsewhere"})

	declined, slow := alert("CardsDeclined", w.namespace, "critical"), alert("SlowQueries", w.namespace, "warning")
	alertmanager.fire(declined, slow)
	awaitEqual(t, "the incidents", w.terdut.openIncidents, []string{"payments: CardsDeclined", "search: SlowQueries"})
	alertmanager.resolve(declined, slow)
	awaitEqual(t, "the incidents", w.terdut.openIncidents, nil)

	alertmanager.resolve(pay.heartbeat())
	w.eventually("a switch to fire", func() bool {
		minutesPass(1, "search")
		return len(w.terdut.openIncidents()) > 0
	})
	equal(t, "the incidents", w.terdut.openIncidents(), []string{"payments: " + w.namespace + "/pay-heartbeat"})
	w.awaitSilent(pay)

	alertmanager.fire(pay.heartbeat())
	w.awaitActive(pay.source, search.source)
	equal(t, "the incidents", w.terdut.openIncidents(), nil)
}

// realAlertmanager is told of alerts as Prometheus would tell it.
type realAlertmanager struct {
	t   *testing.T
	url string
}

func (a realAlertmanager) fire(alerts ...map[string]string)    { a.post(time.Hour, alerts) }
func (a realAlertmanager) resolve(alerts ...map[string]string) { a.post(0, alerts) }

func (a realAlertmanager) post(lasting time.Duration, alerts []map[string]string) {
	a.t.Helper()
	type posted struct {
		Labels   map[string]string `json:"labels"`
		StartsAt time.Time         `json:"startsAt"`
		EndsAt   time.Time         `json:"endsAt"`
	}
	var message []posted
	for _, labels := range alerts {
		message = append(message, posted{labels, time.Now().Add(-time.Second), time.Now().Add(lasting)})
	}
	postJSON(a.t, a.url+"/api/v2/alerts", message)
}

// alertsOf names the alerts that are routed to a receiver.
func (a realAlertmanager) alertsOf(receiver string) []string {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), http.MethodGet, a.url+"/api/v2/alerts?receiver="+receiver, nil)
	must(a.t, err)
	response, err := http.DefaultClient.Do(request)
	must(a.t, err)
	defer response.Body.Close()
	var alerts []struct {
		Labels map[string]string `json:"labels"`
	}
	must(a.t, json.NewDecoder(response.Body).Decode(&alerts))
	var names []string
	for _, alert := range alerts {
		names = append(names, alert.Labels["alertname"])
	}
	slices.Sort(names)
	return names
}

func (w *world) startAlertmanager(configs ...*monitoringv1alpha1.AlertmanagerConfig) realAlertmanager {
	w.t.Helper()
	return w.startAlertmanagerReplica([]string{"--cluster.listen-address="}, configs...)
}

func (w *world) startAlertmanagerReplica(
	clusterFlags []string, configs ...*monitoringv1alpha1.AlertmanagerConfig,
) realAlertmanager {
	w.t.Helper()
	ctx, dir := w.t.Context(), w.t.TempDir()
	text, err := yaml.Marshal(w.translate(configs))
	must(w.t, err)
	file := filepath.Join(dir, "alertmanager.yaml")
	must(w.t, os.WriteFile(file, text, 0o600))

	binary, err := sandbox.Tool(ctx, "alertmanager")
	must(w.t, err)
	address, err := sandbox.FreeAddress(ctx)
	must(w.t, err)
	process, err := cluster.StartProcess(sandbox.Command{Path: binary, Args: append([]string{
		"--config.file=" + file, "--storage.path=" + dir, "--web.listen-address=" + address,
	}, clusterFlags...)})
	must(w.t, err)
	w.t.Cleanup(func() {
		process.Kill()
		if w.t.Failed() {
			w.t.Logf("Alertmanager had:\n%s\nand logged:\n%s", text, tail(process.Log()))
		}
	})
	must(w.t, process.AwaitURL(ctx, "http://"+address+"/-/ready"))
	return realAlertmanager{w.t, "http://" + address}
}

// The part of Alertmanager's configuration file that the generated objects need.
type (
	amConfig struct {
		Route     amRoute      `json:"route"`
		Receivers []amReceiver `json:"receivers"`
	}
	amRoute struct {
		Receiver       string    `json:"receiver"`
		Matchers       []string  `json:"matchers,omitempty"`
		Continue       bool      `json:"continue,omitempty"`
		GroupBy        []string  `json:"group_by,omitempty"`
		GroupWait      string    `json:"group_wait,omitempty"`
		GroupInterval  string    `json:"group_interval,omitempty"`
		RepeatInterval string    `json:"repeat_interval,omitempty"`
		Routes         []amRoute `json:"routes,omitempty"`
	}
	amReceiver struct {
		Name     string      `json:"name"`
		Webhooks []amWebhook `json:"webhook_configs,omitempty"`
	}
	amWebhook struct {
		URL          string `json:"url"`
		SendResolved *bool  `json:"send_resolved,omitempty"`
	}
)

// translate does what prometheus-operator does under its default matcher strategy: each object's route goes below the
// top one, sees only its own namespace, and always continues; receivers get a prefix, and their URLs from Secrets.
func (w *world) translate(configs []*monitoringv1alpha1.AlertmanagerConfig) amConfig {
	w.t.Helper()
	file := amConfig{
		Route:     amRoute{Receiver: "null", GroupBy: []string{"namespace"}, GroupWait: "100ms", GroupInterval: "1s", RepeatInterval: "12h"},
		Receivers: []amReceiver{{Name: "null"}},
	}
	for _, config := range configs {
		prefix := config.Namespace + "/" + config.Name + "/"
		route := w.translateRoute(prefix, *config.Spec.Route)
		route.Matchers, route.Continue = append(route.Matchers, fmt.Sprintf("namespace=%q", config.Namespace)), true
		file.Route.Routes = append(file.Route.Routes, route)

		for _, receiver := range config.Spec.Receivers {
			translated := amReceiver{Name: prefix + receiver.Name}
			for _, webhook := range receiver.WebhookConfigs {
				secret := &corev1.Secret{ObjectMeta: w.meta(webhook.URLSecret.Name)}
				w.refresh(secret)
				translated.Webhooks = append(translated.Webhooks, amWebhook{string(secret.Data[webhook.URLSecret.Key]), webhook.SendResolved})
			}
			file.Receivers = append(file.Receivers, translated)
		}
	}
	return file
}

func (w *world) translateRoute(prefix string, route monitoringv1alpha1.Route) amRoute {
	w.t.Helper()
	// A minute takes half a second here.
	hasten := func(interval *monitoringv1.NonEmptyDuration) string {
		if interval == nil {
			return ""
		}
		duration, err := time.ParseDuration(string(*interval))
		must(w.t, err)
		return fmt.Sprintf("%dms", duration.Milliseconds()/120)
	}
	translated := amRoute{
		Receiver: prefix + route.Receiver, Continue: route.Continue, GroupBy: route.GroupBy,
		GroupWait: hasten(route.GroupWait), GroupInterval: hasten(route.GroupInterval), RepeatInterval: hasten(route.RepeatInterval),
	}
	for _, matcher := range route.Matchers {
		translated.Matchers = append(translated.Matchers, matcher.String())
	}
	equal(w.t, "the nested routes", route.Routes, nil)
	return translated
}
