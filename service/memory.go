package service

import (
	"cmp"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	// mismatchPause is how long a write that did not hold is left alone. It is not for ever,
	// because the server may be upgraded, or someone may have undone the write by chance.
	mismatchPause = 10 * time.Minute
	// conflictChecks is the run of checks with the same drift that shows another writer.
	conflictChecks = 3
	// conflictRetry is how many checks pass between attempts to see whether that writer has gone.
	conflictRetry = 10
)

// Memory is what is worth knowing of an object between passes, but not worth a status write.
type Memory struct {
	pendingUntil  time.Time
	pendingCause  error
	createdAt     time.Time
	mismatchUntil time.Time
	drift         repeatedDrift
	// deleted is what Terdut has said that it deleted, or does not have.
	deleted []v1alpha1.Identity
}

// MarkWritePending notes that a write may have been sent at this moment whose outcome nobody knows. Until it
// has had its time to land, nothing is created, and nothing is taken to be gone.
func (m *Memory) MarkWritePending(now time.Time, cause error) {
	m.pendingUntil, m.pendingCause = now.Add(terdut.RequestTimeout), cause
}

// WritePending says whether such a write may still land.
func (m *Memory) WritePending(now time.Time) bool { return now.Before(m.pendingUntil) }

func (m *Memory) pendingError(now time.Time) error {
	if m.WritePending(now) {
		return cmp.Or(m.pendingCause, ErrRetry)
	}
	return nil
}

// pausesMismatch starts the pause anew for a mismatch that an earlier process reported.
func (m *Memory) pausesMismatch(now time.Time) bool {
	if m.mismatchUntil.IsZero() {
		m.mismatchUntil = now.Add(mismatchPause)
	}
	return now.Before(m.mismatchUntil)
}

// repeatedDrift counts the drift checks in a row that needed the same repairs. It counts checks and
// not reconciles, since an object may be reconciled any number of times between two checks.
type repeatedDrift struct {
	repairs []Step
	check   time.Time
	checks  int
	// unrepaired says that the drift has not been repaired since it was last seen.
	unrepaired bool
}

// repairsIn leaves out each step's Do, which would keep the plan's lists in memory.
func repairsIn(steps []Step) (repairs []Step) {
	for _, step := range steps {
		if step.Do = nil; step.Repair {
			repairs = append(repairs, step)
		}
	}
	return repairs
}

func (d *repeatedDrift) observe(check time.Time, repairs []Step) {
	sameCheck := check.Equal(d.check)
	sameDrift := slices.EqualFunc(repairs, d.repairs, func(a, b Step) bool { return a.Verb == b.Verb && a.Key == b.Key && a.Detail == b.Detail })
	switch {
	case len(repairs) == 0 && sameCheck && !d.unrepaired:
		// Finding no drift just after our own repair does not end the run.
	case !sameDrift, d.unrepaired && d.checks < conflictChecks:
		*d = repeatedDrift{} // Drift that we failed to repair is no sign of another writer.
	case len(repairs) > 0 && !sameCheck:
		d.check, d.unrepaired = check, true
		d.checks++
	}
}

func (d *repeatedDrift) repaired(check time.Time, repairs []Step) {
	if d.checks == 0 && len(repairs) > 0 {
		*d = repeatedDrift{repairs: repairs, check: check, checks: 1}
	}
	d.unrepaired = false
}

// yields says whether to leave the drift alone at this check, because another writer keeps making it.
func (d *repeatedDrift) yields() bool {
	return d.checks >= conflictChecks && (d.checks == conflictChecks || (d.checks-conflictChecks)%conflictRetry != 0)
}

func (d *repeatedDrift) conflict() error {
	if d.checks < conflictChecks {
		return nil
	}
	return Errorf(v1alpha1.ReasonConflict,
		"something else keeps undoing this, probably another cluster: %s. Give each cluster its own clusterName, or keep this object in only one",
		describe(d.repairs))
}
