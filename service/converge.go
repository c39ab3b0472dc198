package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Converge brings the server in line with a plan, and returns no error only when the server was
// read back and agrees.
func (p *Pass) Converge(ctx context.Context, planner Planner) (Result, error) {
	plan, err := p.plan(ctx, planner)
	if !p.Fresh && (err != nil || len(plan.Steps) > 0) {
		// An old list can show that all is well, but nothing is done or reported on its word.
		p.Fresh = true
		plan, err = p.plan(ctx, planner)
	}
	if err != nil {
		return plan.Result, err
	}

	drift := describe(slices.DeleteFunc(slices.Clone(plan.Steps), func(s Step) bool { return !s.Repair }))
	fight := &p.Memory.fight
	fight.observe(p.Check, drift)

	switch {
	case len(plan.Steps) == 0:
	case p.Suspended:
		return plan.Result, Errorf(v1alpha1.ReasonSuspended,
			"suspended; it would %s. Remove spec.suspend to let it", describe(plan.Steps))
	case strings.HasSuffix(p.Standing, mismatch(plan.Steps).Message) && p.Memory.pausesMismatch(p.Now):
		return plan.Result, mismatch(plan.Steps)
	case fight.yields() && !slices.ContainsFunc(plan.Steps, func(s Step) bool { return !s.Repair }):
	default:
		if plan, err = p.apply(ctx, planner, plan); err != nil {
			return plan.Result, err
		}
		fight.repaired(p.Check, drift)
	}
	if p.Memory.InDoubt(p.Now) {
		plan.RecheckBy(p.Memory.doubtUntil) // An earlier write may yet land on top of this one.
	}
	return plan.Result, cmp.Or(fight.conflict(), plan.Shortfall)
}

// Remove carries out a plan of deletion, and returns nil only when a list shows that nothing is left.
func (p *Pass) Remove(ctx context.Context, planner Planner) error {
	p.Fresh = true
	plan, err := p.plan(ctx, planner)
	if err == nil {
		plan, err = p.apply(ctx, planner, plan)
	}
	switch {
	case errors.Is(err, errTeamGone):
		return nil
	case err != nil:
		return err
	}
	return cmp.Or(plan.Shortfall, p.Memory.doubt(p.Now))
}

func (p *Pass) plan(ctx context.Context, planner Planner) (Plan, error) {
	if err := p.confirmTeam(ctx); err != nil {
		return Plan{}, err
	}
	return planner(ctx)
}

const (
	// mostAttempts lets one hand edit, or one lost race, come between a write and its read-back.
	mostAttempts = 2
	// mostRounds ends a pass in which every repair is undone at once.
	mostRounds = 10
)

// attempts is how a step has fared in this pass.
type attempts struct {
	count int
	// refusal is the answer to the last one, if it was refused.
	refusal error
}

type stepKey struct {
	verb    Verb
	subject string
}

// apply takes the steps and plans again, until nothing is left. That is the read-back, and it
// also lets one step lead to others, as a new team does to its members. A step that is refused
// holds up no other; any other failure ends the pass.
func (p *Pass) apply(ctx context.Context, planner Planner, plan Plan) (Plan, error) {
	tried := map[stepKey]attempts{}
	for range mostRounds {
		var refusal error
		took := false
		for _, step := range plan.Steps {
			key := stepKey{step.Verb, step.Subject}
			past := tried[key]
			if past.count >= mostAttempts {
				refusal = cmp.Or(refusal, past.refusal)
				continue
			}
			if err := p.take(ctx, step, &past); err != nil {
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
			p.Memory.mismatchUntil = p.Now.Add(mismatchPause)
			return plan, mismatch(plan.Steps)
		}

		next, err := p.plan(ctx, planner)
		if err != nil {
			return plan, err
		}
		plan = next
	}
	return plan, ErrRetry
}

// take makes one attempt at a step, and returns only the errors that end the pass.
func (p *Pass) take(ctx context.Context, step Step, past *attempts) error {
	err := step.Do(ctx)
	if err == nil {
		p.Tell(step.event())
		if past.refusal = nil; !step.Confirmed {
			past.count++
		}
		return nil
	}

	problem := Classify(err)
	switch kind := terdut.KindOf(err); {
	case kind == terdut.NotFound, kind == terdut.Taken:
		// Someone may have been faster, in which case the next plan knows better.
		if kind == terdut.Taken && step.Verb == Create {
			problem.Message += ". If this very one exists there, it is not in the list: " + incompleteList
		}
		past.count, past.refusal = past.count+1, problem
	case problem.Reason == v1alpha1.ReasonRejected, kind == terdut.Forbidden:
		past.count, past.refusal = mostAttempts, problem
	case problem.Reason == v1alpha1.ReasonServerMismatch && step.Confirmed:
		past.count++
	default:
		if mayHaveApplied(err) && !errors.Is(err, p.Memory.doubtCause) {
			p.Memory.Doubt(time.Now(), err)
		}
		return err
	}
	return nil
}

func mayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return ok && failure.MayHaveApplied
}

func mismatch(left []Step) *Error {
	advice := "Change the spec to what Terdut keeps, or run `terdut-operator check`"
	if left[0].Confirmed {
		advice = "Exempt it from the admission policy that changes it"
	}
	return Errorf(v1alpha1.ReasonServerMismatch, "what was written did not hold, and it would still %s. %s", describe(left), advice)
}
