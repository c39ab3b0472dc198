package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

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
	case strings.HasSuffix(p.Standing, mismatch(plan.Steps).Message) && !p.Memory.retryMismatch(p.Now):
		return plan.Result, mismatch(plan.Steps)
	case fight.yields() && !slices.ContainsFunc(plan.Steps, func(s Step) bool { return !s.Repair }):
	default:
		if plan, err = p.apply(ctx, planner, plan); err != nil {
			return plan.Result, err
		}
		fight.repaired(p.Check, drift)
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

// apply takes the steps and plans again, until nothing is left. That is the read-back, and it
// also lets one step lead to others, as a new team does to its members.
func (p *Pass) apply(ctx context.Context, planner Planner, plan Plan) (Plan, error) {
	written := map[string]Verb{}
	for raced := false; len(plan.Steps) > 0; {
		steps := slices.DeleteFunc(slices.Clone(plan.Steps), func(s Step) bool {
			// What was updated and then vanished is news, not a write that failed to take.
			earlier, again := written[s.Subject]
			return again && (s.Verb != Create || earlier != Update)
		})
		if len(steps) == 0 && plan.Steps[0].Confirmed {
			return plan, ErrRetry
		} else if len(steps) == 0 {
			return plan, mismatch(plan.Steps)
		}

		err := p.take(ctx, steps, written)
		if kind := terdut.KindOf(err); (kind == terdut.NotFound || kind == terdut.Taken) && !raced {
			raced = true // Someone was faster. The next plan knows better, or the refusal stands.
		} else if err != nil {
			return plan, err
		}

		next, err := p.plan(ctx, planner)
		if err != nil {
			return plan, err
		}
		plan = next
	}
	return plan, nil
}

// take stops at the first failure, but a member or a shift that Terdut rejects holds up no other.
func (p *Pass) take(ctx context.Context, steps []Step, written map[string]Verb) (rejection error) {
	for _, step := range steps {
		switch err := step.Do(ctx); {
		case err == nil:
			written[step.Subject] = step.Verb
			p.Tell(step.event())
		case terdut.KindOf(err) == terdut.Rejected:
			rejection = cmp.Or(rejection, err)
		default:
			return err
		}
	}
	return rejection
}

func mismatch(left []Step) *Error {
	return Errorf(v1alpha1.ReasonServerMismatch,
		"what was written did not hold, and it would still %s. Change the spec to what Terdut keeps, or run `terdut-operator check`",
		describe(left))
}
