package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// heartbeats gives the team payments a webhook, and returns a function that feeds switches through it.
func (w *world) heartbeats() (feed func(switches ...client.Object)) {
	w.t.Helper()
	w.apply(w.alertSource("payments", "alertmanager"))
	url := w.terdut.webhookURLs()[0]
	return func(switches ...client.Object) {
		for _, object := range switches {
			sendWebhook(w.t, url, map[string]string{"alertname": "Watchdog", "source": object.GetName()})
		}
	}
}

func TestASwitchIsActiveWhileItsHeartbeatArrives(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	feed, watchdog := w.heartbeats(), w.deadmanSwitch("payments", "watchdog")
	w.apply(watchdog)
	expect := func(reason, phrase, column string, notActive float64) {
		t.Helper()
		w.awaitCondition(watchdog, v1alpha1.ConditionActive, reason, phrase)
		table, err := cluster.Kubectl(t.Context(), "", "get", "tddms", "--namespace", w.namespace)
		must(t, err)
		says(t, "the table", strings.Join(strings.Fields(table), " "), "NAME READY REASON ACTIVE", "watchdog True Applied "+column)
		series := fmt.Sprintf(`not_active{kind="TerdutDeadmanSwitch",name="watchdog",namespace=%q}`, w.namespace)
		awaitEqual(t, series, func() float64 { return w.scrape(w.operator)[series] }, notActive)
	}

	expect(v1alpha1.ReasonInactive, "may not be armed", "False", 1)
	feed(watchdog)
	expect(v1alpha1.ReasonActive, "arrives", "True", 0)
	w.terdut.age(15 * time.Minute)
	expect(v1alpha1.ReasonInactive, "the last came at", "False", 1)
	equal(t, "the type of the event", w.awaitEvent(watchdog, v1alpha1.ReasonInactive).Type, corev1.EventTypeWarning)
}

func TestHeartbeatsThatKeepArrivingCauseNoWrite(t *testing.T) {
	w := newWorld(t, withoutOperator)
	api := w.logKubeRequests()
	w.startOperator()
	team := w.readyTeam("payments")
	feed, switches := w.heartbeats(), w.deadmanSwitches("payments", 2)
	w.apply(switches...)
	feed(switches...)
	w.awaitActive(switches...)
	w.awaitSwitches(team, "2/2")
	api.awaitSilence(w.terdut)
	w.terdut.takeWrites()

	for range 3 {
		feed(switches...)
		w.terdut.awaitReads(alertsRoute, 2)
	}
	equal(t, "the writes to Kubernetes", api.takeWrites(), nil)
	w.terdut.expectWrites()
}

func TestABurstCostsThreeKubernetesWritesASwitchAndOneListOfAlerts(t *testing.T) {
	w := newWorld(t, withoutOperator, withoutDriftChecks)
	api := w.logKubeRequests()
	w.startOperator()
	// An applied switch shows that the team's status has reached the operator's cache.
	w.apply(w.team("payments"), w.deadmanSwitch("payments", "first"))
	switches := w.deadmanSwitches("payments", 20)

	w.apply(switches...)
	writes := show(api.takeWrites(), func(write string) (string, bool) {
		return write, strings.Contains(write, "/terdutdeadmanswitches/payments-")
	})
	equal(t, "the writes to Kubernetes", len(writes), 3*len(switches))
	equal(t, "the lists of alerts", w.terdut.count(http.MethodGet, alertsRoute), 1)
	for _, object := range switches {
		equal(t, describe(object)+"'s Active", condition(object, v1alpha1.ConditionActive).Reason, v1alpha1.ReasonInactive)
	}
}

func TestAnIntervalCostsOneListOfAlertsAServerAndFourReadsATeam(t *testing.T) {
	const teams, interval = 3, 2 * time.Second
	w := newWorld(t, withFlags("--resync-interval", interval.String()))
	w.apply(w.teamsWithSwitches(teams, 5)...)

	since := time.Now()
	w.terdut.ClearRequests()
	w.terdut.awaitReads(alertsRoute, 5)
	reads := map[string]int{}
	for _, request := range w.terdut.Requests() {
		if strings.HasPrefix(request.Route, teamsRoute+"/") || request.Route == alertsRoute {
			reads[request.Path]++
		}
	}
	// The time taken overlaps an interval more at each end.
	most := int(time.Since(since)/interval) + 2
	for path, count := range reads {
		if count > most {
			t.Errorf("%s was read %d times in %d intervals", path, count, most)
		}
	}
	equal(t, fmt.Sprint("the number of lists in ", reads), len(reads), 1+4*teams)
}

func TestATeamFollowsItsScheduleAndItsLadderAtOnce(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada", "grace"))
	w.judgeByPeopleAlone()
	team := w.readyTeam("payments")
	awaitNobody := func() { w.awaitCondition(team, v1alpha1.ConditionActive, v1alpha1.ReasonInactive, "would page nobody") }
	awaitNobody()

	rule := w.escalationRule("payments", "ladder", "grace")
	w.create(rule)
	w.awaitCondition(team, v1alpha1.ConditionActive, v1alpha1.ReasonActive, "reach grace")
	w.remove(rule)
	awaitNobody()

	w.create(w.shortRotation("ada"))
	w.awaitCondition(team, v1alpha1.ConditionActive, v1alpha1.ReasonActive, "page ada")
}
