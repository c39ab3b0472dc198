// Package converge is the engine of every kind: read, plan, record, write and read back. A kind's package supplies a
// Planner and calls Scope.Converge or Scope.Remove; nothing here knows a kind. Start with this file, then step.go.
//
// Nothing under service/ uses kooper, or writes finalizers or conditions. It may all change in any release.
package converge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const (
	// maxAttempts allows one retry, since a hand edit or a lost race may come between a write and its read-back.
	maxAttempts = 2
	// maxRounds ends a reconcile in which someone undoes every repair at once.
	maxRounds = 10
	// mismatchPause is how long to wait before repeating a write that the read-back did not show. It is repeated at all
	// because the server may have been upgraded, or someone may have undone the write by chance.
	mismatchPause = 10 * time.Minute
)

// Converge brings Terdut in line with a planner's plan. It returns no error only when a plan found nothing to do.
func (s Scope) Converge(ctx context.Context, planner Planner) (Result, error) {
	plan, err := s.plan(ctx, planner, s.Edited())
	if !s.Edited() && (err != nil || len(plan.Steps) > 0) {
		// The first plan used the lists of the drift check. Before a write or an error, look again at fresh ones.
		plan, err = s.plan(ctx, planner, true)
	}
	if err != nil {
		return plan.Result, err
	}

	repairs, drift := repairsIn(plan.Steps), &s.State.drift
	drift.observe(s.DriftCheck, repairs)
	switch {
	case len(plan.Steps) == 0:
	case s.Suspended:
		return plan.Result, Errorf(v1alpha1.ReasonSuspended,
			"suspended; it would %s. Remove spec.suspend to let it", describe(plan.Steps))
	case s.pausedAfterMismatch(plan.Steps):
		return plan.Result, mismatch(plan.Steps)
	case drift.yields() && len(repairs) == len(plan.Steps):
	default:
		plan, err = s.apply(ctx, planner, plan)
		if errors.Is(err, errMismatch) {
			s.Status.Mismatch = &v1alpha1.Mismatch{Digest: s.digest(plan.Steps), RetryAt: metav1.NewTime(s.Now.Add(mismatchPause)).Rfc3339Copy()}
		}
		if err != nil {
			return plan.Result, err
		}
		drift.repaired(s.DriftCheck, repairs)
	}

	s.Status.Mismatch = nil
	if len(plan.Steps) == 0 && plan.NotReady == nil {
		markConfirmed(s.Status.Remote)
	}
	if s.State.WriteInFlight(s.Now) {
		plan.RequeueBy(s.State.inFlightUntil) // An earlier write may yet land on top of this one.
	}
	return plan.Result, cmp.Or(drift.conflict(), plan.NotReady)
}

// Remove carries out a plan of deletion, and returns nil only when a list shows that nothing is left.
func (s Scope) Remove(ctx context.Context, planner Planner) error {
	s.Status = &v1alpha1.ManagedStatus{} // A throwaway status, so that execute cannot confirm the object's record.
	plan, err := s.plan(ctx, planner, true)
	if err == nil {
		plan, err = s.apply(ctx, planner, plan)
	}
	switch {
	case errors.Is(err, errTeamGone):
		return nil
	case err != nil:
		return err
	}
	return cmp.Or(plan.NotReady, s.State.inFlightError(s.Now))
}

func (s Scope) plan(ctx context.Context, planner Planner, fresh bool) (Plan, error) {
	s.State.useLists(s.Inventory)
	reader := &Reader{Fresh: fresh, scope: s}
	if err := reader.confirmTeam(ctx); err != nil {
		return Plan{}, err
	}
	plan, err := planner(ctx, reader)
	if len(plan.Steps) == 0 && err == nil {
		s.State.serverGeneration = s.ServerGeneration
	}
	// If the TerdutServer has been edited, as with a new webhookEndpoint, the steps apply that edit and repair no drift.
	if last := s.State.serverGeneration; last != 0 && last != s.ServerGeneration {
		for i := range plan.Steps {
			plan.Steps[i].Repair = false
		}
	}
	return plan, err
}

// apply executes the steps and plans again until no step is left. The new plan shows whether the writes held, and may
// have further steps, as when a new team needs its members. If Terdut refuses a step, the others are still executed.
// Any other failure ends the reconcile.
func (s Scope) apply(ctx context.Context, planner Planner, plan Plan) (Plan, error) {
	tried := map[string]attempts{}
	for range maxRounds {
		var refusal error
		var taken []Step
		for _, step := range plan.Steps {
			key := step.id()
			past := tried[key]
			if past.count >= maxAttempts {
				refusal = cmp.Or(refusal, past.refusal)
				continue
			}
			if err := past.note(step, s.execute(ctx, step)); err != nil {
				return plan, err
			}
			tried[key], taken = past, append(taken, step)
		}
		switch {
		case len(plan.Steps) == 0:
			return plan, nil
		case len(taken) == 0:
			return plan, cmp.Or(refusal, mismatch(plan.Steps))
		}

		s.awaitReadBack(ctx, taken)
		next, err := s.plan(ctx, planner, true)
		if err != nil {
			return plan, err
		}
		plan = next
	}
	return plan, ErrRetry
}

// awaitReadBack waits until the lists that the steps changed are due to be read again. Other objects write meanwhile,
// and then all share one request.
func (s Scope) awaitReadBack(ctx context.Context, taken []Step) {
	for _, step := range taken {
		if step.inKubernetes() {
			continue
		}
		if wait := step.Changes.NextRead().Sub(s.Clock.Now()); wait > 0 {
			s.Yield()
			select {
			case <-s.Clock.After(wait):
			case <-ctx.Done():
			}
		}
	}
}

var errMismatch = errors.New("the read-back differs")

func mismatch(left []Step) error {
	advice := "Change the spec to what Terdut keeps, or run `terdut-operator check`"
	if left[0].inKubernetes() {
		advice = "Exempt it from the admission policy that changes it"
	}
	problem := Errorf(v1alpha1.ReasonServerMismatch, "what was written did not hold, and it would still %s. %s", describe(left), advice)
	problem.Cause = errMismatch
	return problem
}

func (s Scope) pausedAfterMismatch(steps []Step) bool {
	last := s.Status.Mismatch
	return last != nil && last.Digest == s.digest(steps) && s.Now.Before(last.RetryAt.Time)
}

func (s Scope) digest(steps []Step) string {
	return Digest(fmt.Sprint(s.Generation, " ", describe(steps)))
}
