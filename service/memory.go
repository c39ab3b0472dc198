package service

import (
	"cmp"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	// mismatchPause is how long a write that did not hold is left alone. It is not for ever,
	// because the server may be upgraded, or someone may have undone the write by chance.
	mismatchPause = 10 * time.Minute
	// fightChecks is the run of checks with the same drift that shows another writer.
	fightChecks = 3
	// fightRetry is how many checks pass between attempts to see whether that writer has gone.
	fightRetry = 10
)

// Memory is what is worth knowing of an object between passes, but not worth a status write.
type Memory struct {
	doubtUntil    time.Time
	doubtCause    error
	createdAt     time.Time
	mismatchUntil time.Time
	fight         fight
	// deleted is what Terdut has said that it deleted, or does not have.
	deleted []v1alpha1.Identity
}

// Doubt notes that a write may have been sent at this moment whose outcome nobody knows. Until it
// has had its time to land, nothing is created, and nothing is taken to be gone.
func (m *Memory) Doubt(now time.Time, cause error) {
	m.doubtUntil, m.doubtCause = now.Add(terdut.RequestTimeout), cause
}

// InDoubt says whether such a write may still land.
func (m *Memory) InDoubt(now time.Time) bool { return now.Before(m.doubtUntil) }

func (m *Memory) doubt(now time.Time) error {
	if m.InDoubt(now) {
		return cmp.Or(m.doubtCause, ErrRetry)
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

// fight counts the drift checks in a row that found the same drift. It counts checks and not
// passes, since an object may be woken any number of times between two checks.
type fight struct {
	drift  string
	check  time.Time
	checks int
	// standing says that the drift was last seen, and has not been repaired since.
	standing bool
}

func (f *fight) observe(check time.Time, drift string) {
	sameCheck := check.Equal(f.check)
	switch {
	case drift == "" && sameCheck && !f.standing:
		// All that this shows is our own repair.
	case drift != f.drift, f.standing && f.checks < fightChecks:
		*f = fight{} // Drift that we failed to repair is no sign of another writer.
	case drift != "" && !sameCheck:
		f.check, f.standing = check, true
		f.checks++
	}
}

func (f *fight) repaired(check time.Time, drift string) {
	if f.checks == 0 && drift != "" {
		*f = fight{drift: drift, check: check, checks: 1}
	}
	f.standing = false
}

func (f *fight) yields() bool {
	return f.checks >= fightChecks && (f.checks == fightChecks || (f.checks-fightChecks)%fightRetry != 0)
}

func (f *fight) conflict() error {
	if f.checks < fightChecks {
		return nil
	}
	return Errorf(v1alpha1.ReasonConflict,
		"something else keeps undoing this, probably another cluster: %s. Give each cluster its own clusterName, or keep this object in only one",
		f.drift)
}
