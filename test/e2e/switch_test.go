package e2e

import (
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// switchOf is the switch in payments that the object stands for.
func (w *world) switchOf(object *v1alpha1.TerdutDeadmanSwitch) faketerdut.Switch {
	w.t.Helper()
	for _, held := range w.terdut.team("payments").Switches {
		if held.ID == object.Status.SwitchID {
			return held
		}
	}
	w.t.Fatalf("payments has no switch %d, which %s stands for", object.Status.SwitchID, describe(object))
	return faketerdut.Switch{}
}

func TestWhatPeopleTypeReachesTerdutAndStaysAsTyped(t *testing.T) {
	w := newWorld(t, withClusterName("prod-eu"), withoutDriftChecks)
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	watchdog.Spec.Matcher, watchdog.Spec.Severity = "alertname=Watchdog\n", "Warning"
	w.apply(watchdog)
	held := w.switchOf(watchdog)
	equal(t, "the switch", []string{held.Name, held.Matcher, held.Severity}, []string{"prod-eu/" + w.namespace + "/watchdog", "alertname=Watchdog", "warning"})
	equal(t, "the spec", []string{watchdog.Spec.Matcher, watchdog.Spec.Severity}, []string{"alertname=Watchdog\n", "Warning"})

	for timeout, seconds := range map[v1alpha1.Duration]int64{"90s": 90, "60m": 3600, "1h30m": 5400, "1.5h": 5400, "1d": 86400, "1w": 604800} {
		w.edit(watchdog, func() { watchdog.Spec.Timeout = timeout })
		w.awaitReady(watchdog)
		equal(t, "the seconds of "+string(timeout), w.switchOf(watchdog).TimeoutSeconds, seconds)
		equal(t, "spec.timeout", watchdog.Spec.Timeout, timeout)
	}

	w.terdut.takeWrites()
	w.edit(watchdog, func() { watchdog.Spec.Name = "見張り \"1\"" })
	w.awaitReady(watchdog)
	equal(t, "the name", w.switchOf(watchdog).Name, "見張り \"1\"")
	w.terdut.expectWrites("PUT /api/teams/1/deadman/switches/1")
}

func TestAMatcherThatTerdutRespellsIsWrittenOnce(t *testing.T) {
	w := newWorld(t)
	w.terdut.SetQuirks(faketerdut.Quirks{RespellMatchers: true})
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	watchdog.Spec.Matcher = "cluster=prod-eu,alertname=Watchdog"

	w.apply(watchdog)
	equal(t, "the matcher", w.switchOf(watchdog).Matcher, "alertname=Watchdog, cluster=prod-eu")
	w.terdut.awaitReads(switchesRoute, 2)
	w.restartOperator()
	w.terdut.awaitReads(switchesRoute, 3)
	w.terdut.expectWrites("POST /api/teams/1/deadman/switches")

	// Another meaning is still drift.
	w.terdut.Edit(func(s *faketerdut.State) { s.Teams[0].Switches[0].Matcher = "alertname=Watchdog, cluster=prod-us" })
	w.awaitEvent(watchdog, "DriftRepaired", "matcher")
	w.terdut.awaitReads(switchesRoute, 2)
	w.terdut.expectWrites("PUT /api/teams/1/deadman/switches/1")
}

func TestAPauseLengthensTheTimeoutOnceAndEndsByItself(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	w.apply(watchdog)
	w.terdut.takeWrites()
	const put, usual = "PUT /api/teams/1/deadman/switches/1", 15 * time.Minute
	timeout := func() time.Duration { return time.Duration(w.switchOf(watchdog).TimeoutSeconds) * time.Second }
	pauseFor := func(length time.Duration) time.Time {
		end := time.Now().Add(length).Truncate(time.Second)
		w.edit(watchdog, func() { watchdog.Spec.PauseUntil = v1alpha1.Timestamp(end.Format(time.RFC3339)) })
		return end
	}

	pauseFor(31 * 24 * time.Hour)
	w.awaitReason(watchdog, v1alpha1.ReasonInvalidSpec, "spec.pauseUntil", "30 days")

	end := pauseFor(2 * time.Hour)
	w.awaitReason(watchdog, v1alpha1.ReasonApplied, "paused until")
	if added := timeout() - usual; added < time.Until(end) || added > 2*time.Hour {
		t.Fatalf("a pause of 2h added %s", added)
	}
	w.restartOperator()
	w.edit(watchdog, func() { watchdog.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan })
	w.awaitReady(watchdog)
	w.terdut.expectWrites(put)

	end = pauseFor(5 * time.Second)
	awaitEqual(t, "the timeout after the pause", timeout, usual)
	if time.Now().Before(end) {
		t.Errorf("the timeout was restored %s early", time.Until(end))
	}
	equal(t, "the deletions", w.terdut.count(http.MethodDelete, switchesRoute+"/{id}"), 0)
}

func TestASwitchIDLeftByTerdutsOwnOperatorIsTrustedIfTheMatcherAgrees(t *testing.T) {
	w := newWorld(t, withoutOperator)
	agrees, differs := w.deadmanSwitch("payments", "agrees"), w.deadmanSwitch("payments", "differs")
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{Name: "payments", Switches: []faketerdut.Switch{
			{Name: "named by the server", Matcher: agrees.Spec.Matcher, TimeoutSeconds: 900, Severity: "critical"},
			{Name: byHand, Matcher: "alertname=Backup", TimeoutSeconds: 900, Severity: "critical"},
		}}}
	})
	handMade := w.terdut.team("payments").Switches[1]
	w.create(w.team("payments"), agrees, differs)
	w.editStatus(agrees, func() { agrees.Status.SwitchID = 1 })
	w.editStatus(differs, func() { differs.Status.SwitchID = 2 })

	w.startOperator()
	w.awaitReady(agrees, differs)
	equal(t, "the ids", []int64{agrees.Status.SwitchID, differs.Status.SwitchID}, []int64{1, 3})
	equal(t, "the hand-made switch", w.terdut.team("payments").Switches[1], handMade)
	w.terdut.expectWrites("PUT /api/teams/1/deadman/switches/1", "POST /api/teams/1/deadman/switches")
}

func TestOfTwinsTheLowestIDIsAdoptedAndTheOtherIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: true})
	w.terdut.addTeam("payments")
	w.terdut.Edit(switchKind.plant)
	w.terdut.Edit(switchKind.plant)
	watchdog := switchKind.manifest(w, "watchdog").object

	w.apply(w.team("payments"), watchdog)
	equal(t, "the type of the event", w.awaitEvent(watchdog, "Duplicate", "id 1 is managed").Type, corev1.EventTypeWarning)
	w.remove(watchdog)
	w.terdut.expectWrites("DELETE /api/teams/1/deadman/switches/1")
}

func TestADeletedObjectWithoutARecordLeavesEvenAnExactMatch(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	w.stopOperator()
	w.terdut.Edit(switchKind.plant)
	match := switchKind.manifest(w, "match").object
	match.SetFinalizers([]string{finalizerOf(match)})
	w.create(match)
	w.delete(match)

	w.startOperator()
	w.awaitGone(match)
	w.terdut.expectWrites()
	equal(t, "what Terdut holds", switchKind.held(w.terdut.Snapshot()), switchKind.applied)
}
