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
func (Service) Ensure(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutEscalationRule) (service.Result, error) {
	status := &obj.Status
	return scope.Converge(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		desired, resolver, observed, err := read(ctx, scope, reader, obj)
		if err != nil {
			return service.Plan{}, err
		}
		if scope.Moved() {
			status.LastApplied = nil
		}
		if !scope.RecordSingleton() && len(observed.Levels) > 0 {
			scope.Events.Event(service.EventAdopted, "Adopted "+subject)
		}
		status.GoneUsers = resolver.Gone()
		plan := service.Plan{NotReady: resolver.Missing("the ladder in Terdut is left as it was")}
		if plan.Activity = activity(ctx, scope, reader, desired, resolver); plan.NotReady != nil {
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}

		differences := compare(observed, desired.Escalation)
		if len(differences) == 0 {
			status.LastApplied = desired.applied()
			plan.Summary = fmt.Sprintf("team %d escalates in %d level(s)", scope.Team.ID, len(desired.Levels))
			return plan, nil
		}
		step := store(scope, status, service.Update, desired.Escalation)
		step.Detail = differences.String()
		step.Repair = tookOver(status, observed) && status.LastApplied.Digest == digest(desired.Escalation)
		if len(observed.Levels) == 0 {
			step.Verb, step.Detail = service.Create, ""
		}
		plan.Steps = []service.Step{step}
		return plan, nil
	})
}

// Delete stores an empty ladder, since Terdut cannot delete one. A ladder that this object never applied, and that does
// not match its spec either, was made by someone else and stays.
func (Service) Delete(ctx context.Context, scope service.Scope, obj *v1alpha1.TerdutEscalationRule) error {
	return scope.Remove(ctx, func(ctx context.Context, reader *service.Reader) (service.Plan, error) {
		observed, err := service.Read(ctx, reader, scope.Lists().Escalation)
		if err != nil || len(compare(observed, terdut.Escalation{})) == 0 {
			return service.Plan{}, err
		}
		if _, here := scope.Recorded(); !here || !tookOver(&obj.Status, observed) {
			users, err := reader.Users(ctx)
			if err != nil {
				return service.Plan{}, err
			}
			if !matchesSpec(observed, obj.Spec, newResolver(scope, users, obj)) {
				return service.Plan{}, nil
			}
		}
		return service.Plan{Steps: []service.Step{store(scope, &obj.Status, service.Delete, terdut.Escalation{})}}, nil
	})
}

func read(ctx context.Context, scope service.Scope, reader *service.Reader, obj *v1alpha1.TerdutEscalationRule) (desired desiredLadder, resolver *service.UserResolver, observed terdut.Escalation, err error) {
	users, err := reader.Users(ctx)
	if err != nil {
		return desired, nil, observed, err
	}
	resolver = newResolver(scope, users, obj)
	if desired, err = desire(obj.Spec, resolver); err != nil {
		return desired, nil, observed, err
	}
	observed, err = service.Read(ctx, reader, scope.Lists().Escalation)
	return desired, resolver, observed, err
}

func newResolver(scope service.Scope, users *inventory.Index[terdut.User], obj *v1alpha1.TerdutEscalationRule) *service.UserResolver {
	return scope.NewUserResolver(users, cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedEscalation{}).Usernames)
}

// tookOver says whether the object has ever stored a ladder. If Terdut shows the pending one, it marks that as stored.
func tookOver(status *v1alpha1.TerdutEscalationRuleStatus, observed terdut.Escalation) bool {
	last := status.LastApplied
	if last != nil && last.Digest == "" && last.Pending == digest(observed) {
		last.Digest = last.Pending // The write succeeded, but the reconcile ended before reading it back.
	}
	return last != nil && last.Digest != ""
}

func store(scope service.Scope, status *v1alpha1.TerdutEscalationRuleStatus, verb service.Verb, ladder terdut.Escalation) service.Step {
	return service.Step{Verb: verb, Key: "ladder", Subject: subject, Do: func(ctx context.Context) error {
		// Record the first ladder before writing it. After a crash and a spec edit, it would look hand-made.
		if last := status.LastApplied; verb != service.Delete && (last == nil || last.Digest == "") {
			status.LastApplied = &v1alpha1.AppliedEscalation{Pending: digest(ladder)}
		}
		if err := scope.Save(ctx); err != nil {
			return err
		}
		defer scope.Lists().Escalation.Invalidate()
		return scope.Client.SetEscalation(ctx, scope.Team.ID, ladder)
	}}
}

// activity says whether the named users and, if a level pages whoever is on call, today's user can be paged. A failure to
// read the schedule is reported only here, so that the ladder is still applied.
func activity(ctx context.Context, scope service.Scope, reader *service.Reader, desired desiredLadder, resolver *service.UserResolver) *service.Activity {
	if !desired.pagesOnCall {
		return resolver.Activity()
	}
	days, err := service.Read(ctx, reader, scope.Lists().Schedule(scope.Now))
	if err != nil {
		if known := resolver.Activity(); known.Reason == v1alpha1.ReasonInactive {
			return known
		}
		return &service.Activity{Reason: service.Classify(err).Reason, Message: "Cannot tell who is on call: " + err.Error()}
	}
	today := scope.Now.UTC().Format(time.DateOnly)
	i := slices.IndexFunc(days, func(day terdut.ScheduleEntry) bool { return day.Date == today })
	if i < 0 {
		return resolver.Activity(service.NobodyToday)
	}
	resolver.Include(days[i].UserID)
	return resolver.Activity()
}
