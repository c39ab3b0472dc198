package controller

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Patience is how long one apply may take to put all of its objects in place. Until then it is normal that an object
// waits for another, or is in conflict with a predecessor that has yet to be pruned.
const Patience = 30 * time.Second

// episode is a stretch of time for which an object is not ready for one and the same reason.
type episode struct {
	reason string
	since  time.Time
	warned bool
}

// observe notes why the object is not ready, if it is not. Stored is the Ready condition from before the reconcile. It
// returns the problem to report, which is a routine wait for as long as it may still end by itself.
func (e *episode) observe(problem *converge.Error, stored metav1.Condition, now time.Time, patience time.Duration) *converge.Error {
	if problem == nil {
		*e = episode{}
		return nil
	}
	mayEnd := problem.Class() == converge.Waiting || problem.Reason == v1alpha1.ReasonConflict
	switch problem.Reason {
	case e.reason:
	case stored.Reason: // The episode began before the operator did.
		since := stored.LastTransitionTime.Time
		*e = episode{reason: problem.Reason, since: since, warned: !mayEnd || !now.Before(since.Add(patience))}
	default:
		*e = episode{reason: problem.Reason, since: now}
	}

	end := e.since.Add(patience)
	if !mayEnd || problem.Routine || !now.Before(end) {
		return problem
	}
	young := *problem
	young.Routine = true
	if young.Until.IsZero() || end.Before(young.Until) {
		young.Until = end
	}
	return &young
}

// shouldWarn is true once in each episode, when its problem is first more than a routine wait.
func (e *episode) shouldWarn(problem *converge.Error) bool {
	if problem.Routine || e.warned {
		return false
	}
	e.warned = true
	return true
}
