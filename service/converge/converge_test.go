package converge

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// dial is the least that a service can manage: one value, which should be "on".
type dial struct {
	value   string
	sticks  bool  // A write succeeds, and changes nothing.
	refusal error // A write fails.
	writes  int

	memory ObjectState
	now    time.Time
	status v1alpha1.ManagedStatus
}

var anyList = inventory.New(nil, inventory.Watcher{}, time.Now).Alerts

func newScope(memory *ObjectState, status *v1alpha1.ManagedStatus) Scope {
	return Scope{Clock: clock.RealClock{}, State: memory, Status: status, Events: &EventRecorder{}, Save: func(context.Context) error { return nil }}
}

func newDial() *dial { return &dial{value: "off", now: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)} }

// reconcile runs one reconcile, the given time after the last, and gives its reason.
func (d *dial) reconcile(after time.Duration, suspended bool) string {
	d.now = d.now.Add(after)
	scope := newScope(&d.memory, &d.status)
	scope.Now, scope.DriftCheck, scope.Suspended = d.now, d.now.Truncate(time.Minute), suspended
	_, err := scope.Converge(context.Background(), func(context.Context, *Reader) (Plan, error) {
		if d.value == "on" {
			return Plan{}, nil
		}
		return Plan{Steps: []Step{{Verb: Update, Subject: "the dial", Detail: d.value, Repair: true, Changes: anyList, Write: func(context.Context) error {
			d.writes++
			if !d.sticks && d.refusal == nil {
				d.value = "on"
			}
			return d.refusal
		}}}}, nil
	})
	if err == nil {
		return v1alpha1.ReasonApplied
	}
	return Classify(err).Reason
}

func (d *dial) expect(t *testing.T, got, reason string, writes int) {
	t.Helper()
	if got != reason || d.writes != writes {
		t.Fatalf("%s after %d writes, want %s after %d", got, d.writes, reason, writes)
	}
}

func TestSuspendedReadsButNeverWrites(t *testing.T) {
	d := newDial()
	for range 5 {
		d.expect(t, d.reconcile(time.Minute, true), v1alpha1.ReasonSuspended, 0)
	}
	d.value = "on"
	d.expect(t, d.reconcile(time.Minute, true), v1alpha1.ReasonApplied, 0)
}

func TestAWriteThatDoesNotHoldIsNotRepeatedForAWhile(t *testing.T) {
	d := newDial()
	d.sticks = true
	for range 10 {
		d.memory = ObjectState{} // The pause outlives a restart.
		d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonServerMismatch, 2)
	}
	d.sticks = false
	d.expect(t, d.reconcile(2*time.Minute, false), v1alpha1.ReasonApplied, 3)

	// A later mismatch has its whole pause too.
	d.value, d.sticks = "dim", true
	d.expect(t, d.reconcile(time.Hour, false), v1alpha1.ReasonServerMismatch, 5)
	d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonServerMismatch, 5)
}

func TestTheSameDriftOnThreeChecksIsAnotherWriter(t *testing.T) {
	d := newDial()
	undone := func() string { d.value = "off"; return d.reconcile(time.Minute, false) }
	d.expect(t, undone(), v1alpha1.ReasonApplied, 1)
	d.expect(t, d.reconcile(time.Second, false), v1alpha1.ReasonApplied, 1) // A wake-up between checks ends no run.
	d.expect(t, undone(), v1alpha1.ReasonApplied, 2)
	for range conflictRetry {
		d.expect(t, undone(), v1alpha1.ReasonConflict, 2)
	}
	d.expect(t, undone(), v1alpha1.ReasonConflict, 3)
	d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonApplied, 3) // The other writer has gone.
}

func TestDriftThatVariesOrPausesIsAlwaysRepaired(t *testing.T) {
	d := newDial()
	writes := 0
	for _, value := range []string{"off", "off", "on", "off", "off", "dim", "dim", "off"} {
		d.value = value
		if value != "on" {
			writes++
		}
		d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonApplied, writes)
	}
}

func TestDriftThatCouldNotBeRepairedIsNoOtherWriter(t *testing.T) {
	d := newDial()
	d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonApplied, 1)
	d.value, d.refusal = "off", &terdut.Error{Kind: terdut.Failed}
	for writes := 2; writes < 8; writes++ {
		d.expect(t, d.reconcile(time.Minute, false), v1alpha1.ReasonServerError, writes)
	}
}

func TestALostRaceIsPlannedAgainOnlyOnce(t *testing.T) {
	d := newDial()
	d.refusal = &terdut.Error{Kind: terdut.Taken}
	d.expect(t, d.reconcile(0, false), v1alpha1.ReasonRejected, 2)
}

func TestARejectedStepHoldsUpNoOther(t *testing.T) {
	rejection := &terdut.Error{Kind: terdut.Rejected}
	var done []string
	step := func(subject string, err error) Step {
		return Step{Verb: Update, Key: subject, Subject: subject, Changes: anyList, Write: func(context.Context) error { done = append(done, subject); return err }}
	}
	scope := newScope(&ObjectState{}, &v1alpha1.ManagedStatus{})
	_, err := scope.Converge(t.Context(), func(context.Context, *Reader) (Plan, error) {
		if len(done) > 0 {
			return Plan{Steps: []Step{step("ada", rejection)}}, nil
		}
		return Plan{Steps: []Step{step("ada", rejection), step("eve", nil)}}, nil
	})
	if !errors.Is(err, rejection) || !slices.Equal(done, []string{"ada", "eve"}) {
		t.Errorf("did %v, and gave %v", done, err)
	}
}

func TestNothingIsGoneWhileAWriteIsPending(t *testing.T) {
	lost, now := errors.New("no reply"), time.Now()
	var memory ObjectState
	memory.MarkWriteInFlight(now, lost)
	for after, want := range map[time.Duration]error{terdut.RequestTimeout - 1: lost, terdut.RequestTimeout: nil} {
		scope := Scope{Clock: clock.RealClock{}, Now: now.Add(after), State: &memory}
		if err := scope.Remove(t.Context(), func(context.Context, *Reader) (Plan, error) { return Plan{}, nil }); !errors.Is(err, want) {
			t.Errorf("after %s: got %v, want %v", after, err, want)
		}
	}
}

func TestAnIDIsTrustedByCreationTimeOrElseByName(t *testing.T) {
	recorded := v1alpha1.Identity{ID: 7, Name: "payments", CreatedAt: "monday"}
	for seen, want := range map[v1alpha1.Identity]bool{
		{ID: 7, Name: "renamed", CreatedAt: "monday"}:   true,
		{ID: 7, Name: "payments", CreatedAt: "tuesday"}: false,
		{ID: 8, Name: "payments", CreatedAt: "monday"}:  false,
		{ID: 7, Name: "payments"}:                       true,
		{ID: 7, Name: "search"}:                         false,
	} {
		if Same(recorded, seen) != want {
			t.Errorf("%+v: want %t", seen, want)
		}
	}
}

func TestNothingIsWrittenUntilItsRecordIsSaved(t *testing.T) {
	var status v1alpha1.ManagedStatus
	scope := newScope(&ObjectState{}, &status)
	scope.Save = func(context.Context) error {
		if status.Remote.Pending != Digest("on") {
			t.Errorf("saving %+v, which does not show the write", status.Remote)
		}
		return ErrRetry
	}
	scope.Intend(v1alpha1.Identity{})
	err := scope.execute(t.Context(), Step{Fingerprint: "on", Changes: anyList, Write: func(context.Context) error {
		t.Error("it was written")
		return nil
	}})
	if !errors.Is(err, ErrRetry) || !MadeNothing(RecordOf(&status)) {
		t.Errorf("gave %v, and left %+v", err, status.Remote)
	}
}
