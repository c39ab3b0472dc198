package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// routedWorld has a real Alertmanager with the route that the operator generates for the team payments, where ada is paged.
type routedWorld struct {
	*world
	alertmanager realAlertmanager
	route        *monitoringv1alpha1.AlertmanagerConfig
}

func newRoutedWorld(t *testing.T, severity string, groupBy ...string) routedWorld {
	t.Helper()
	w := newWorld(t)
	pay := w.family("payments", "pay")
	pay.source.Spec.Route.Matchers = []v1alpha1.RouteMatcher{{Name: "severity", Value: severity}}
	pay.source.Spec.Route.GroupBy = groupBy
	w.readyTeam("payments")
	w.apply(pay.source)
	w.refresh(pay.children()...)
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Users = []faketerdut.User{{ID: 1, Username: "ada", NtfyTopic: "ada-pages"}}
		s.Team("payments").Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: 1}}}}
	})
	return routedWorld{w, w.startAlertmanager(pay.route), pay.route}
}

func (w routedWorld) testPage(flags ...string) *sandbox.Process {
	w.t.Helper()
	return w.startCommandWith([]string{"TERDUT_API_KEY=" + w.terdut.key, "TERDUT_ENDPOINT=" + w.terdut.url}, append([]string{
		"test-page", "--alertmanager", w.alertmanager.url, "--label", "namespace=" + w.namespace, "--label", "severity=critical",
	}, flags...)...)
}

func (w routedWorld) firingInTerdut() (names []string) {
	for _, alert := range w.terdut.Snapshot().Alerts {
		if alert.Status == "firing" {
			names = append(names, alert.Labels["alertname"])
		}
	}
	return names
}

func TestATestPageTakesAGoodRouteToItsTeam(t *testing.T) {
	w := newRoutedWorld(t, "critical")
	w.awaitExit(w.testPage(), 0, "The alert reached team payments. Terdut paged ada.")
	equal(t, "the open incidents", w.terdut.openIncidents(), nil)
	equal(t, "the alerts in Alertmanager", w.alertmanager.alertsOf(".*"), nil)
	awaitEqual(t, "the alerts that fire in Terdut", w.firingInTerdut, nil)

	postJSON(t, w.alertmanager.url+"/api/v2/silences", struct {
		Matchers  []amMatcher `json:"matchers"`
		StartsAt  time.Time   `json:"startsAt"`
		EndsAt    time.Time   `json:"endsAt"`
		CreatedBy string      `json:"createdBy"`
		Comment   string      `json:"comment"`
	}{[]amMatcher{{Name: "namespace", Value: w.namespace}}, time.Now(), time.Now().Add(time.Hour), "test", "maintenance"})
	w.awaitExit(w.testPage(), 1, "reached no team: Alertmanager's silence")
}

type amMatcher struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	IsRegex bool   `json:"isRegex"`
}

// A replica waits 15 seconds for each replica that started before it, which is longer than this --timeout.
func TestATestPageAllowsForAlertmanagersPeers(t *testing.T) {
	w := newRoutedWorld(t, "critical")
	var peers []string
	for range 2 {
		address, err := sandbox.FreeAddress(t.Context())
		must(t, err)
		flags := append([]string{"--cluster.listen-address=" + address, "--cluster.settle-timeout=0s"}, peers...)
		w.alertmanager = w.startAlertmanagerReplica(flags, w.route)
		peers = append(peers, "--cluster.peer="+address)
	}
	w.awaitExit(w.testPage("--timeout", "10s"), 0, "allowing 15s more", "The alert reached team payments. Terdut paged ada.")
	equal(t, "the open incidents", w.terdut.openIncidents(), nil)
}

func TestATestPageFindsATypoInARoute(t *testing.T) {
	w := newRoutedWorld(t, "critcal")
	w.awaitExit(w.testPage("--timeout", "3s"), 1, "reached no team within 3s", `routes it to ["null"]`, "matchers")
	equal(t, "the alerts in Terdut", w.terdut.Snapshot().Alerts, nil)
	equal(t, "the alerts in Alertmanager", w.alertmanager.alertsOf(".*"), nil)
}

func TestATestPageLeavesTheIncidentOfARealAlertOpen(t *testing.T) {
	w := newRoutedWorld(t, "critical", "namespace")
	declined := map[string]string{"alertname": "CardsDeclined", "namespace": w.namespace, "severity": "critical"}
	onlyTheRealAlertFires := func() {
		t.Helper()
		awaitEqual(t, "the alerts that fire in Terdut", w.firingInTerdut, []string{"CardsDeclined"})
		equal(t, "the open incidents", len(w.terdut.openIncidents()), 1)
	}

	// The real alert joins the test's incident.
	first := w.testPage("--wait-ack", "1h")
	w.eventually("the page", func() bool { return strings.Contains(first.Log(), "paged ada") })
	w.alertmanager.fire(declined)
	w.eventually("the real alert to join", func() bool { return len(w.firingInTerdut()) == 2 })
	must(t, first.Signal(os.Interrupt))
	w.awaitExit(first, 2, "ended the alert in Alertmanager", "left incident 1 open")
	onlyTheRealAlertFires()

	// The test alert joins the real incident, whose earlier page is not the test's.
	w.awaitExit(w.testPage(), 1, "reached team payments", "in incident 1 with other alerts", "left incident 1 open")
	onlyTheRealAlertFires()
}
