// Package escalation keeps a TerdutEscalationRule in line with a team's ladder in Terdut.
package escalation

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

const subject = "the escalation ladder"

var errNotApplied = converge.Errorf(v1alpha1.ReasonServerMismatch, "Terdut does not hold this one; see the Ready condition")

// Service is the service of TerdutEscalationRule.
type Service struct {
	// Availability gives a function that says why someone may not answer today, or gives "". Only the team's
	// TerdutSchedule knows who is away or has left. Spell gives a name of its spec as Terdut has it. The field is optional.
	Availability func(converge.Scope, people.Spelling) people.Availability
}

// Ensure stores the ladder, once every user in it exists: half a ladder would page the wrong people.
func (s Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutEscalationRule) (converge.Result, error) {
	status := &obj.Status
	return scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		today, err := s.readRoster(ctx, scope, reader, obj)
		if err != nil {
			return converge.Plan{}, err
		}
		observed, err := converge.Read(ctx, reader, scope.Lists().Escalation)
		if err != nil {
			return converge.Plan{}, err
		}
		last := lastApplied(obj)
		plan := converge.Plan{Steps: today.handOver(scope, observed, last.NextOnCall)}
		if today.next.Kind != "" {
			plan.RequeueAt = scope.Now.Truncate(24 * time.Hour).Add(24 * time.Hour) // The next hand-over is at midnight UTC.
		}
		resolver := people.NewResolver(scope, today.users, last.Usernames)
		desired, err := desire(obj.Spec, resolver, today)
		if err != nil {
			plan.NotReady = err
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}
		scope.IntendSingleton(subject, len(observed.Levels) > 0)
		converge.Confirm(status.Remote, digest(observed))
		status.GoneUsers = resolver.Gone()
		plan.NotReady = resolver.Missing("the ladder in Terdut is left as it was")
		plan.Active = activity(ctx, scope, today, desired, resolver)
		if plan.NotReady != nil {
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}

		differences := compare(observed, desired.Escalation)
		if len(differences) == 0 {
			status.LastApplied = desired.applied()
			plan.Steps, plan.Summary = nil, fmt.Sprintf("team %d escalates in %d level(s)", scope.Team.ID, len(desired.Levels))
			return plan, nil
		}
		plan.Active = converge.Worst(plan.Active, converge.CannotTell("whom the ladder would page", errNotApplied))
		step := store(scope, converge.Update, desired.Escalation)
		step.Detail = differences.String()
		step.Repair = last.Digest == step.Fingerprint
		step.Record = func() { status.LastApplied = last } // See Migrate.
		step.OnSuccess = func(context.Context) error {
			last.NextOnCall = desired.nextLevels
			return nil
		}
		if len(observed.Levels) == 0 {
			step.Verb, step.Detail = converge.Create, ""
		}
		if step.Repair || len(plan.Steps) > 0 && plan.Steps[0].Fingerprint == step.Fingerprint {
			plan.Steps = nil // The spec is not new, so a hand-over needs no write of its own in case Terdut refuses it.
		}
		plan.Steps = append(plan.Steps, step)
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

func lastApplied(obj *v1alpha1.TerdutEscalationRule) *v1alpha1.AppliedEscalation {
	return cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedEscalation{})
}

func store(scope converge.Scope, verb converge.Verb, ladder terdut.Escalation) converge.Step {
	return converge.Step{
		Verb: verb, Key: "ladder", Subject: subject, Fingerprint: digest(ladder), Changes: scope.Lists().Escalation,
		Write: func(ctx context.Context) error { return scope.Client.SetEscalation(ctx, scope.Team.ID, ladder) },
	}
}

// activity says whether the named users and, if a level pages whoever is on call, today's user can be paged. A failure to
// read the schedule is reported only here, so that the ladder is still applied.
func activity(ctx context.Context, scope converge.Scope, today roster, desired desiredLadder, resolver *people.Resolver) *converge.ActiveCondition {
	gaps := desired.doubts
	var unknown *converge.ActiveCondition
	if desired.pagesOnCall {
		days, err := converge.CachedList(ctx, scope, scope.Lists().Schedule(scope.Now), scope.DriftCheck)
		switch holder := people.OnCall(days, scope.Now); {
		case err != nil:
			unknown = converge.CannotTell("who is on call", err)
		case holder != 0:
			resolver.Include(holder)
			user, exists := today.users.ByID(holder)
			if !exists {
				gaps = append(gaps, "Whoever is on call today is no longer a user")
			}
			if doubt := today.doubt(user.Username); doubt != "" {
				gaps = append(gaps, fmt.Sprintf("%s is on call but %s", user.Username, doubt))
			}
		default:
			switch serverWide, err := people.ServerWideOnCall(ctx, scope); {
			case err != nil:
				unknown = converge.CannotTell("who is on call", err)
			case terdut.IsTopic(serverWide.NtfyTopic):
				unknown = people.OnlyServerWide(serverWide.Username)
			default:
				gaps = append(gaps, people.NobodyToday)
			}
		}
	}
	if desired.FallbackTopic != "" && !terdut.IsTopic(desired.FallbackTopic) {
		gaps = append(gaps, "ntfy refuses the fallback topic")
	}
	return converge.Worst(resolver.ActiveCondition(gaps...), unknown)
}
