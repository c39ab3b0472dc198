package converge

import (
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const (
	// conflictChecks is how many drift checks in a row must find the same drift before another writer is assumed.
	conflictChecks = 3
	// conflictRetry is how often the drift is repaired after that, in drift checks, to see whether the writer has gone.
	conflictRetry = 10
)

type driftState int

const (
	// noDrift means that no repair is being watched.
	noDrift driftState = iota
	// driftRepaired means that the drift has been repaired, and has not been seen since.
	driftRepaired
	// driftReturned means that a later drift check has found the same drift, and it has not been repaired again.
	driftReturned
)

// repeatedDrift notices another writer that keeps undoing the same repairs. It counts drift checks and not reconciles,
// since an object may be reconciled any number of times between two checks.
type repeatedDrift struct {
	state   driftState
	repairs []Step
	// checks is how many drift checks in a row have needed the repairs, and lastCheck is the latest of them.
	checks    int
	lastCheck time.Time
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

func sameRepair(a, b Step) bool { return a.Verb == b.Verb && a.Key == b.Key && a.Detail == b.Detail }

// observe notes the repairs that a plan needs during the given drift check.
func (d *repeatedDrift) observe(check time.Time, repairs []Step) {
	sameCheck := check.Equal(d.lastCheck)
	switch {
	case d.state == noDrift:
	case d.state == driftRepaired && sameCheck && len(repairs) == 0:
		// The repair has held so far. Only the next drift check can show whether it lasts.
	case !slices.EqualFunc(repairs, d.repairs, sameRepair):
		*d = repeatedDrift{}
	case d.state == driftReturned && !d.contested():
		*d = repeatedDrift{} // The operator failed to repair the drift, which is no sign of another writer.
	case !sameCheck:
		d.state, d.lastCheck = driftReturned, check
		d.checks++
	}
}

// repaired notes that the repairs have been made during the given drift check.
func (d *repeatedDrift) repaired(check time.Time, repairs []Step) {
	switch {
	case d.state != noDrift:
		d.state = driftRepaired
	case len(repairs) > 0:
		*d = repeatedDrift{state: driftRepaired, repairs: repairs, checks: 1, lastCheck: check}
	}
}

// contested says whether the drift has returned so often that another writer must be causing it.
func (d *repeatedDrift) contested() bool { return d.checks >= conflictChecks }

// yields says whether to leave the drift to the other writer at this check.
func (d *repeatedDrift) yields() bool {
	retryIsDue := d.checks > conflictChecks && (d.checks-conflictChecks)%conflictRetry == 0
	return d.contested() && !retryIsDue
}

func (d *repeatedDrift) conflict() error {
	if !d.contested() {
		return nil
	}
	return Errorf(v1alpha1.ReasonConflict, "something else keeps undoing this, probably another cluster: %s. "+
		"Give each cluster its own clusterName, or keep this object in only one", describe(d.repairs))
}
