package e2e

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// startOutage leaves a switch as it would be an hour into a pause of three, with no heartbeat since the pause began. The
// operator is stopped.
func (w *world) startOutage(paused *v1alpha1.TerdutDeadmanSwitch) {
	w.t.Helper()
	const anHour = int64(time.Hour / time.Second)
	w.stopOperator()
	w.editStatus(paused, func() {
		paused.Status.LastApplied.Pause.Seconds += anHour
		paused.Status.LastApplied.TimeoutSeconds += anHour
	})
	w.terdut.Edit(func(s *faketerdut.State) {
		held := &payments(*s).Switches[0]
		held.TimeoutSeconds += anHour
		held.LastHeartbeat = time.Now().Add(-time.Hour)
	})
}

func fromNow(length time.Duration) v1alpha1.Timestamp {
	return v1alpha1.Timestamp(time.Now().Add(length).UTC().Format(time.RFC3339))
}

func TestARunningPauseLastsUntilItsEndWhateverHappensToTheObject(t *testing.T) {
	t.Parallel()
	// Each story starts the operator again, and returns how much of the pause is left.
	for name, story := range map[string]func(*world, *v1alpha1.TerdutDeadmanSwitch) time.Duration{
		"extended": func(w *world, paused *v1alpha1.TerdutDeadmanSwitch) time.Duration {
			w.startOperator()
			w.edit(paused, func() { paused.Spec.PauseUntil = fromNow(4 * time.Hour) })
			w.awaitReady(paused)
			return 4 * time.Hour
		},
		"restored without status": func(w *world, paused *v1alpha1.TerdutDeadmanSwitch) time.Duration {
			w.lose(paused)
			w.create(paused)
			w.startOperator()
			w.awaitReady(paused)
			return 2 * time.Hour
		},
		"handed over": func(w *world, paused *v1alpha1.TerdutDeadmanSwitch) time.Duration {
			twin := w.deadmanSwitch("payments", "twin")
			twin.Spec = paused.Spec
			w.startOperator()
			w.create(twin)
			w.awaitReason(twin, v1alpha1.ReasonConflict)
			w.remove(paused)
			w.awaitReady(twin)
			return 2 * time.Hour
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withoutDriftChecks)
			paused := w.deadmanSwitch("payments", "watchdog")
			paused.Spec.Name, paused.Spec.PauseUntil = "watchdog", fromNow(2*time.Hour)
			w.apply(w.team("payments"), paused)
			w.startOutage(paused)

			w.terdut.age(story(w, paused))
			equal(t, "the incidents at the end of the pause", w.terdut.openIncidents(), nil)
			w.terdut.age(24 * time.Hour)
			equal(t, "the incidents a day later", w.terdut.openIncidents(), []string{"payments: watchdog"})
		})
	}
}

func TestAHeartbeatsPlannedPauseStartsByItself(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	plan := func(from, until time.Duration) {
		w.edit(f.source, func() {
			f.source.Spec.Heartbeat.PauseFrom, f.source.Spec.Heartbeat.PauseUntil = fromNow(from), fromNow(until)
		})
		w.awaitReady(f.source)
	}

	plan(40*24*time.Hour, 41*24*time.Hour)
	w.awaitReason(f.deadman, v1alpha1.ReasonApplied, "to be paused from "+string(f.source.Spec.Heartbeat.PauseFrom))
	w.terdut.expectWrites()

	// There are no drift checks, so only the requeue can start it.
	plan(3*time.Second, time.Hour)
	w.awaitReason(f.deadman, v1alpha1.ReasonApplied, "paused until "+string(f.source.Spec.Heartbeat.PauseUntil))
	w.terdut.expectRoutes(updateSwitch)
}
