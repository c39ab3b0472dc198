package controller

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func TestAWaitOrAConflictRaisesNoAlarmWhileAnApplyMayEndIt(t *testing.T) {
	const young, stalled = "Ready=False/Conflict Reconciling=True/Conflict", "Ready=False/Conflict Stalled=True/Conflict"
	const waiting = "Ready=False/TeamNotFound Reconciling=True/TeamNotFound"
	for name, c := range map[string]struct {
		problem       error
		first, later  string
		laterWarnings int
	}{
		"a conflict":                     {because(v1alpha1.ReasonConflict), young, stalled, 1},
		"a holder that is being deleted": {converge.Await(v1alpha1.ReasonConflict, time.Time{}, "soon"), young, young, 0},
		"a wait":                         {because(v1alpha1.ReasonTeamNotFound), waiting, waiting, 1},
	} {
		for _, restarts := range []bool{false, true} {
			withFixture(t, func(t *testing.T, f *fixture) {
				expectAfter := func(passed time.Duration, conditions string, warnings int) {
					t.Helper()
					time.Sleep(passed)
					if f.handleAlice(); f.conditions() != conditions || len(f.events.Events) != warnings {
						t.Errorf("%s: %q and %d warnings, want %q and %d", name, f.conditions(), len(f.events.Events), conditions, warnings)
					}
				}
				f.work = returning(c.problem)
				expectAfter(0, c.first, 0)
				if restarts {
					f.forget(alice)
				}
				expectAfter(Patience-time.Second, c.first, 0)
				expectAfter(time.Second, c.later, c.laterWarnings)
				if restarts {
					f.forget(alice)
				}
				expectAfter(time.Hour, c.later, c.laterWarnings)
			})
		}
	}
}

func TestPatienceStartsAgainWithEachReason(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.work = returning(because(v1alpha1.ReasonTeamNotFound))
		f.handleAlice()
		time.Sleep(time.Hour)
		f.work = returning(because(v1alpha1.ReasonConflict))
		if delay := f.handleAlice(); f.conditions() != "Ready=False/Conflict Reconciling=True/Conflict" || delay != Patience {
			t.Errorf("%q, enqueued after %s", f.conditions(), delay)
		}
	})
}
