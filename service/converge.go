package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Converge brings Terdut in line with a planner's plan. It returns no error only when Terdut was
// read back and agrees.
func (s Scope) Converge(ctx context.Context, planner Planner) (Result, error) {
	plan, err := s.plan(ctx, planner, s.StartFresh)
	if !s.StartFresh && (err != nil || len(plan.Steps) > 0) {
		// An older list is enough to show that nothing needs doing, but a write or an error needs a fresh one.
		plan, err = s.plan(ctx, planner, true)
	}
	if err != nil {
		return plan.Result, err
	}

	repairs, drift := repairsIn(plan.Steps), &s.Memory.drift
	drift.observe(s.DriftCheck, repairs)
	switch {
	case len(plan.Steps) == 0:
	case s.Suspended:
		return plan.Result, Errorf(v1alpha1.ReasonSuspended,
			"suspended; it would %s. Remove spec.suspend to let it", describe(plan.Steps))
	case sameMismatch(s.ReportedMismatch, plan.Steps) && s.Memory.pausesMismatch(s.Now):
		return plan.Result, mismatch(plan.Steps)
	case drift.yields() && len(repairs) == len(plan.Steps):
	default:
		if plan, err = s.apply(ctx, planner, plan); err != nil {
			return plan.Result, err
		}
		drift.repaired(s.DriftCheck, repairs)
	}
	if s.Memory.WritePending(s.Now) {
		plan.RequeueBy(s.Memory.pendingUntil) // An earlier write may yet land on top of this one.
	}
	return plan.Result, cmp.Or(drift.conflict(), plan.NotReady)
}

// Remove carries out a plan of deletion, and returns nil only when a list shows that nothing is left.
func (s Scope) Remove(ctx context.Context, planner Planner) error {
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
	return cmp.Or(plan.NotReady, s.Memory.pendingError(s.Now))
}

func (s Scope) plan(ctx context.Context, planner Planner, fresh bool) (Plan, error) {
	reader := &Reader{Fresh: fresh, scope: s}
	if err := reader.confirmTeam(ctx); err != nil {
		return Plan{}, err
	}
	plan, err := planner(ctx, reader)
	if len(plan.Steps) == 0 && err == nil {
		s.Memory.serverGeneration = s.ServerGeneration
	}
	// What follows from an edit of the TerdutServer, such as a new webhookEndpoint, is no drift.
	if last := s.Memory.serverGeneration; last != 0 && last != s.ServerGeneration {
		for i := range plan.Steps {
			plan.Steps[i].Repair = false
		}
	}
	return plan, err
}

const (
	// maxAttempts allows one retry, since a hand edit or a lost race may come between a write and its read-back.
	maxAttempts = 2
	// maxRounds ends a reconcile in which someone undoes every repair at once.
	maxRounds = 10
)

// attempts counts how often a step has been tried in this reconcile.
type attempts struct {
	count int
	// refusal is the error of the last attempt, if the server refused it.
	refusal error
}

// apply takes the steps and plans again until no step is left. The new plan is the read-back, and it also lets one step
// lead to others, as creating a team leads to adding its members. If a step is refused, the other steps are still taken;
// any other failure ends the reconcile.
func (s Scope) apply(ctx context.Context, planner Planner, plan Plan) (Plan, error) {
	tried := map[string]attempts{}
	for range maxRounds {
		var refusal error
		took := false
		for _, step := range plan.Steps {
			key := string(step.Verb) + " " + step.Key
			past := tried[key]
			if past.count >= maxAttempts {
				refusal = cmp.Or(refusal, past.refusal)
				continue
			}
			if err := s.take(ctx, step, &past); err != nil {
				return plan, err
			}
			tried[key], took = past, true
		}
		switch {
		case len(plan.Steps) == 0:
			return plan, nil
		case refusal != nil && !took:
			return plan, refusal
		case !took:
			s.Memory.mismatchUntil = s.Now.Add(mismatchPause)
			return plan, mismatch(plan.Steps)
		}

		next, err := s.plan(ctx, planner, true)
		if err != nil {
			return plan, err
		}
		plan = next
	}
	return plan, ErrRetry
}

// take makes one attempt at a step. It notes a refusal in past, and returns only errors that end the reconcile.
func (s Scope) take(ctx context.Context, step Step, past *attempts) error {
	err := step.Do(ctx)
	if err == nil {
		s.Events.add(step.event())
		if past.refusal = nil; !step.Confirmed {
			past.count++
		}
		return nil
	}

	problem := Classify(err)
	switch kind := terdut.KindOf(err); {
	case kind == terdut.NotFound, kind == terdut.Taken, NotThere(err) && step.Verb == Delete:
		// Someone may have created or deleted the resource first, which the next plan will show.
		if kind == terdut.Taken && step.Verb == Create {
			problem.Message += ". If this very one exists there, it is not in the list: " + incompleteList
		}
		past.count, past.refusal = past.count+1, problem
	case problem.Reason == v1alpha1.ReasonRejected, kind == terdut.Forbidden:
		past.count, past.refusal = maxAttempts, problem
	case problem.Reason == v1alpha1.ReasonServerMismatch && step.Confirmed:
		past.count++
	default:
		if mayHaveApplied(err) && !errors.Is(err, s.Memory.pendingCause) {
			s.Memory.MarkWritePending(time.Now(), err)
		}
		return err
	}
	return nil
}

func mayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return ok && failure.MayHaveApplied
}

// sameMismatch says whether a Ready message already reports a ServerMismatch for these steps. This is the only decision
// that depends on a message's text, because no other record of a mismatch survives a restart.
func sameMismatch(reported string, steps []Step) bool {
	return strings.HasSuffix(reported, mismatch(steps).Message)
}

func mismatch(left []Step) *Error {
	advice := "Change the spec to what Terdut keeps, or run `terdut-operator check`"
	if left[0].Confirmed {
		advice = "Exempt it from the admission policy that changes it"
	}
	return Errorf(v1alpha1.ReasonServerMismatch, "what was written did not hold, and it would still %s. %s", describe(left), advice)
}
