package converge

import (
	"cmp"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const (
	// conflictChecks is how many drift checks in a row must find the same drift before another writer is assumed.
	conflictChecks = 3
	// conflictRetry is how many drift checks lie between the repairs that test whether that writer has gone.
	conflictRetry = 10
)

// State is what is kept about an object between reconciles without a status write. A restart loses it.
type ObjectState struct {
	LastActive LastActive

	inFlightUntil time.Time
	inFlightCause error
	// wroteAt is when the object last wrote to Terdut, and lists is the inventory that it last planned on.
	wroteAt time.Time
	lists   *inventory.Inventory
	// missedBefore is a time before which those lists may have been read without a write of the object's showing in them.
	missedBefore time.Time
	drift        repeatedDrift
	// serverGeneration is that of the TerdutServer when Terdut last agreed with the spec, or 0.
	serverGeneration int64
	// deleted is the resources whose deletion Terdut has answered with success or a 404.
	deleted []v1alpha1.Identity
}

// MarkWriteInFlight notes that a write of unknown outcome may have been sent at this moment. It may still reach Terdut
// until the request timeout has passed, so until then nothing is created and no deletion counts as finished.
func (m *ObjectState) MarkWriteInFlight(now time.Time, cause error) {
	m.inFlightUntil, m.inFlightCause = now.Add(terdut.RequestTimeout), cause
}

// WriteInFlight says whether a write of unknown outcome may still take effect.
func (m *ObjectState) WriteInFlight(now time.Time) bool { return now.Before(m.inFlightUntil) }

func (m *ObjectState) inFlightError(now time.Time) error {
	if m.WriteInFlight(now) {
		return cmp.Or(m.inFlightCause, ErrRetry)
	}
	return nil
}

// settle notes that the object's resource has been found, so no create of it is still on its way.
func (m *ObjectState) settle() { m.inFlightUntil, m.deleted = time.Time{}, nil }

// useLists notices that the server has a new inventory, as after its key was rotated. That one has not heard of a write
// which went through the old one.
func (m *ObjectState) useLists(lists *inventory.Inventory) {
	if m.lists != lists {
		m.lists, m.missedBefore = lists, m.wroteAt
	}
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

// repairsIn gives the steps that repair drift, without their functions, which would keep the plan's lists in memory.
func repairsIn(steps []Step) (repairs []Step) {
	for _, step := range steps {
		if step.Repair {
			repairs = append(repairs, Step{Verb: step.Verb, Key: step.Key, Subject: step.Subject, Detail: step.Detail})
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
