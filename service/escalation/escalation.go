// Package escalation keeps a TerdutEscalationRule in line with a team's ladder in Terdut.
package escalation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const subject = "the escalation ladder"

// Service is the service of TerdutEscalationRule.
type Service struct{}

// Ensure stores the ladder, once every user in it exists: half a ladder would page the wrong people.
func (Service) Ensure(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutEscalationRule) (service.Result, error) {
	status := &obj.Status
	return p.Converge(ctx, func(ctx context.Context) (service.Plan, error) {
		want, roll, held, err := read(ctx, p, obj)
		if err != nil {
			return service.Plan{}, err
		}
		if p.Moved() {
			status.LastApplied = nil
		}
		if !p.Occupy() && len(held.Levels) > 0 {
			p.Tell(service.Event{Reason: service.EventAdopted, Message: "Adopted " + subject})
		}
		status.GoneUsers = roll.Gone()
		plan := service.Plan{Shortfall: roll.Missing("the ladder in Terdut is left as it was")}
		if plan.Activity = activity(ctx, p, want, roll); plan.Shortfall != nil {
			return plan, nil //nolint:nilerr // A shortfall travels in the plan.
		}

		differences := compare(held, want.Escalation)
		if len(differences) == 0 {
			status.LastApplied = want.applied()
			plan.Summary = fmt.Sprintf("team %d escalates in %d level(s)", p.Team.ID, len(want.Levels))
			return plan, nil
		}
		step := store(p, status, service.Update, want.Escalation)
		step.Detail = differences.String()
		step.Repair = tookOver(status, held) && status.LastApplied.Digest == digest(want.Escalation)
		if len(held.Levels) == 0 {
			step.Verb, step.Detail = service.Create, ""
		}
		plan.Steps = []service.Step{step}
		return plan, nil
	})
}

// Delete stores an empty ladder, since Terdut cannot delete one. A ladder that this object never
// applied, and that is not what it wants either, is someone else's work and stays.
func (Service) Delete(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutEscalationRule) error {
	return p.Remove(ctx, func(ctx context.Context) (service.Plan, error) {
		held, err := service.Read(ctx, p, p.Lists().Escalation)
		if err != nil || len(compare(held, terdut.Escalation{})) == 0 {
			return service.Plan{}, err
		}
		if _, here := p.Recorded(); !here || !tookOver(&obj.Status, held) {
			users, err := p.Users(ctx)
			if err != nil {
				return service.Plan{}, err
			}
			if !isWanted(held, obj.Spec, newRoll(p, users, obj)) {
				return service.Plan{}, nil
			}
		}
		return service.Plan{Steps: []service.Step{store(p, &obj.Status, service.Delete, terdut.Escalation{})}}, nil
	})
}

func read(ctx context.Context, p *service.Pass, obj *v1alpha1.TerdutEscalationRule) (want desired, roll *service.Roll, held terdut.Escalation, err error) {
	users, err := p.Users(ctx)
	if err != nil {
		return want, nil, held, err
	}
	roll = newRoll(p, users, obj)
	if want, err = desire(obj.Spec, roll); err != nil {
		return want, nil, held, err
	}
	held, err = service.Read(ctx, p, p.Lists().Escalation)
	return want, roll, held, err
}

func newRoll(p *service.Pass, users *inventory.Index[terdut.User], obj *v1alpha1.TerdutEscalationRule) *service.Roll {
	return p.NewRoll(users, cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedEscalation{}).Usernames)
}

// tookOver says whether the object has ever put a ladder of its own in place.
func tookOver(status *v1alpha1.TerdutEscalationRuleStatus, held terdut.Escalation) bool {
	last := status.LastApplied
	if last != nil && last.Digest == "" && last.Pending == digest(held) {
		last.Digest = last.Pending // The write took, though its read-back was cut short.
	}
	return last != nil && last.Digest != ""
}

func store(p *service.Pass, status *v1alpha1.TerdutEscalationRuleStatus, verb service.Verb, ladder terdut.Escalation) service.Step {
	return service.Step{Verb: verb, Subject: subject, Do: func(ctx context.Context) error {
		// A first ladder that was written unrecorded would pass for a hand-made one after the next edit.
		if last := status.LastApplied; verb != service.Delete && (last == nil || last.Digest == "") {
			status.LastApplied = &v1alpha1.AppliedEscalation{Pending: digest(ladder)}
		}
		if err := p.Save(ctx); err != nil {
			return err
		}
		defer p.Lists().Escalation.Invalidate()
		return p.Client.SetEscalation(ctx, p.Team.ID, ladder)
	}}
}

// activity covers the named users and, if a level pages whoever is on call, today's holder.
// A schedule that cannot be read is no reason to leave the ladder unapplied.
func activity(ctx context.Context, p *service.Pass, want desired, roll *service.Roll) *service.Activity {
	if !want.pagesOnCall {
		return roll.Activity()
	}
	days, err := service.Read(ctx, p, p.Lists().Schedule(p.Now))
	if err != nil {
		if known := roll.Activity(); known.Reason == v1alpha1.ReasonInactive {
			return known
		}
		return &service.Activity{Reason: service.Classify(err).Reason, Message: "Cannot tell who is on call: " + err.Error()}
	}
	today := p.Now.UTC().Format(time.DateOnly)
	i := slices.IndexFunc(days, func(day terdut.ScheduleEntry) bool { return day.Date == today })
	if i < 0 {
		return roll.Activity(service.NobodyToday)
	}
	roll.Include(days[i].UserID)
	return roll.Activity()
}
