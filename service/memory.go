package service

import (
	"cmp"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	// mismatchPause is how long to wait before repeating a write that the read-back did not show. It is repeated at all
	// because the server may have been upgraded, or someone may have undone the write by chance.
	mismatchPause = 10 * time.Minute
	// conflictChecks is how many drift checks in a row must find the same drift before another writer is assumed.
	conflictChecks = 3
	// conflictRetry is how many drift checks lie between the repairs that test whether that writer has gone.
	conflictRetry = 10
)

// Memory is what is kept about an object between reconciles without a status write. A restart loses it.
type Memory struct {
	pendingUntil  time.Time
	pendingCause  error
	createdAt     time.Time
	mismatchUntil time.Time
	drift         repeatedDrift
	// serverGeneration is that of the TerdutServer when Terdut last agreed with the spec, or 0.
	serverGeneration int64
	// deleted is the resources whose deletion Terdut has answered with success or a 404.
	deleted []v1alpha1.Identity
}

// MarkWritePending notes that a write of unknown outcome may have been sent at this moment. It may still reach Terdut
// until the request timeout has passed, so until then nothing is created and no deletion counts as finished.
func (m *Memory) MarkWritePending(now time.Time, cause error) {
	m.pendingUntil, m.pendingCause = now.Add(terdut.RequestTimeout), cause
}

// WritePending says whether a write of unknown outcome may still take effect.
func (m *Memory) WritePending(now time.Time) bool { return now.Before(m.pendingUntil) }

func (m *Memory) pendingError(now time.Time) error {
	if m.WritePending(now) {
		return cmp.Or(m.pendingCause, ErrRetry)
	}
	return nil
}

// pausesMismatch says whether it is too early to retry a ServerMismatch. After a restart, the pause starts again.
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

// repairsIn gives the steps that repair drift, without their Do, which would keep the plan's lists in memory.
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
		// The drift is absent only because we repaired it during this check, so the count stays.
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
