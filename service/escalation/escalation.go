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
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

const subject = "the escalation ladder"

// Service is the service of TerdutEscalationRule.
type Service struct{}

// Ensure stores the ladder, once every user in it exists: half a ladder would page the wrong people.
func (Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutEscalationRule) (converge.Result, error) {
	status := &obj.Status
	return scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		desired, resolver, observed, err := read(ctx, scope, reader, obj)
		if err != nil {
			return converge.Plan{}, err
		}
		scope.IntendSingleton(subject, len(observed.Levels) > 0)
		converge.Confirm(status.Remote, digest(observed))
		status.GoneUsers = resolver.Gone()
		plan := converge.Plan{NotReady: resolver.Missing("the ladder in Terdut is left as it was")}
		if desired.next.Kind != "" {
			plan.RequeueAt = scope.Now.Truncate(24 * time.Hour).Add(24 * time.Hour) // The next hand-over is at midnight UTC.
		}
		plan.Activity = activity(ctx, scope, reader, desired, resolver)
		if plan.NotReady != nil {
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}

		differences := compare(observed, desired.Escalation)
		if len(differences) == 0 {
			status.LastApplied = desired.applied()
			plan.Summary = fmt.Sprintf("team %d escalates in %d level(s)", scope.Team.ID, len(desired.Levels))
			return plan, nil
		}
		step := store(scope, converge.Update, desired.Escalation)
		step.Detail = differences.String()
		step.Repair = status.LastApplied != nil && status.LastApplied.Digest == step.Expect
		step.Record = func() { status.LastApplied = cmp.Or(status.LastApplied, &v1alpha1.AppliedEscalation{}) } // See Migrate.
		if len(observed.Levels) == 0 {
			step.Verb, step.Detail = converge.Create, ""
		}
		plan.Steps = []converge.Step{step}
		return plan, nil
	})
}

// Delete stores an empty ladder, since Terdut cannot delete one.
func (Service) Delete(ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutEscalationRule, record v1alpha1.Record) error {
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		observed, err := converge.Read(ctx, reader, scope.Lists().Escalation)
		if err != nil || len(compare(observed, terdut.Escalation{})) == 0 || !converge.Confirm(&record.Remote, digest(observed)) {
			return converge.Plan{}, err
		}
		return converge.Plan{Steps: []converge.Step{store(scope, converge.Delete, terdut.Escalation{})}}, nil
	})
}

// Migrate turns a stored record into an intent if it comes from a release that had no status.remote.unconfirmed. Such a
// release showed an intent by having no lastApplied, or nothing but a pending digest in it.
func Migrate(obj *v1alpha1.TerdutEscalationRule) {
	remote, last := obj.Status.Remote, obj.Status.LastApplied
	switch {
	case remote == nil:
	case last == nil:
		remote.Unconfirmed = true
	case last.Digest == "" && last.Pending != "":
		remote.Unconfirmed, remote.Pending, last.Pending = true, converge.Digest(last.Pending), ""
	}
}

func read(ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutEscalationRule) (desired desiredLadder, resolver *people.Resolver, observed terdut.Escalation, err error) {
	users, err := reader.Users(ctx)
	if err != nil {
		return desired, nil, observed, err
	}
	next, err := nextOnCall(ctx, scope, reader, obj.Spec)
	if err != nil {
		return desired, nil, observed, err
	}
	resolver = people.NewResolver(scope, users, cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedEscalation{}).Usernames)
	if desired, err = desire(obj.Spec, resolver, next); err != nil {
		return desired, nil, observed, err
	}
	observed, err = converge.Read(ctx, reader, scope.Lists().Escalation)
	return desired, resolver, observed, err
}

// nextOnCall gives the next other person to hold a day in Terdut, or else whoever is on call. It is
// zero for a ladder that has no NextOnCall target.
func nextOnCall(ctx context.Context, scope converge.Scope, reader *converge.Reader, spec v1alpha1.TerdutEscalationRuleSpec) (next terdut.Target, _ error) {
	if !slices.ContainsFunc(spec.Levels, func(level v1alpha1.Level) bool {
		return slices.Contains(level.Targets, v1alpha1.Target{Type: v1alpha1.TargetNextOnCall})
	}) {
		return next, nil
	}
	days, err := converge.Read(ctx, reader, scope.Lists().Schedule(scope.Now))
	if err != nil && !converge.Unlistable(err) {
		return next, err
	}
	next.Kind = terdut.TargetOnCall
	holder, today, first := people.OnCall(days, scope.Now), scope.Now.UTC().Format(time.DateOnly), ""
	for _, day := range days {
		if day.Date > today && day.UserID != holder && (first == "" || day.Date < first) {
			next, first = terdut.Target{Kind: terdut.TargetUser, UserID: day.UserID}, day.Date
		}
	}
	return next, nil
}

func store(scope converge.Scope, verb converge.Verb, ladder terdut.Escalation) converge.Step {
	return converge.Step{
		Verb: verb, Key: "ladder", Subject: subject, Expect: digest(ladder), Changes: scope.Lists().Escalation,
		Write: func(ctx context.Context) error { return scope.Client.SetEscalation(ctx, scope.Team.ID, ladder) },
	}
}

// activity says whether the named users and, if a level pages whoever is on call, today's user can be paged. A failure to
// read the schedule is reported only here, so that the ladder is still applied.
func activity(ctx context.Context, scope converge.Scope, reader *converge.Reader, desired desiredLadder, resolver *people.Resolver) *converge.Activity {
	if !desired.pagesOnCall {
		return resolver.Activity()
	}
	days, err := converge.Read(ctx, reader, scope.Lists().Schedule(scope.Now))
	if err != nil {
		if known := resolver.Activity(); known.Reason == v1alpha1.ReasonInactive {
			return known
		}
		return converge.CannotTell("who is on call", err)
	}
	holder := people.OnCall(days, scope.Now)
	if holder == 0 {
		return resolver.Activity(people.NobodyToday)
	}
	resolver.Include(holder)
	return resolver.Activity()
}
