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
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

const subject = "the escalation ladder"

var errNotApplied = converge.Errorf(v1alpha1.ReasonServerMismatch,
	"the ladder in Terdut differs from the spec; the Ready condition says why")

// Service is the service of TerdutEscalationRule.
type Service struct {
	// Availability asks the team's TerdutSchedule who is away or has left. If it is nil, nobody is.
	Availability func(converge.Scope, people.Spelling) people.Availability
}

// Ensure stores the ladder, once every user in it exists: half a ladder would page the wrong people.
func (s Service) Ensure(
	ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutEscalationRule,
) (converge.Result, error) {
	status := &obj.Status
	return scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		users, err := reader.Users(ctx)
		if err != nil {
			return converge.Plan{}, err
		}
		today, err := s.newRoster(ctx, scope, reader, obj, users)
		if err != nil {
			return converge.Plan{}, err
		}
		observed, err := converge.Read(ctx, reader, scope.Lists().Escalation)
		if err != nil {
			return converge.Plan{}, err
		}
		last := lastApplied(obj)
		plan := converge.Plan{Steps: followRoster(scope, today, observed, last)}
		if hasNextOnCall(obj) || len(UsersInUse(obj)) > 0 {
			plan.RequeueAt = scope.Now.Truncate(24 * time.Hour).Add(24 * time.Hour) // Shifts and absences change then.
		}
		resolver := people.NewResolver(scope, users, last.Usernames)
		desired, err := desire(obj.Spec, resolver, today)
		if err != nil {
			plan.NotReady = err
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}
		scope.IntendSingleton(subject, len(observed.Levels) > 0)
		converge.Confirm(status.Remote, digest(observed))
		status.GoneUsers = resolver.Gone()
		plan.NotReady = resolver.Missing("the ladder in Terdut is left as it was")
		plan.Active = active(ctx, scope, today, desired, resolver)
		if plan.NotReady != nil {
			return plan, nil //nolint:nilerr // The plan carries it, as NotReady.
		}

		differences := compare(observed, desired.Escalation)
		if len(differences) == 0 {
			status.LastApplied = &desired.applied
			plan.Steps = nil
			plan.Summary = fmt.Sprintf("team %d escalates in %d level(s)", scope.Team.ID, len(desired.Levels))
			return plan, nil
		}
		plan.Active = converge.Worst(plan.Active, converge.CannotTell("whom the ladder would page", errNotApplied))
		step := store(scope, converge.Update, desired.Escalation)
		step.Detail = differences.String()
		step.Repair = last.Digest == step.Fingerprint
		step.Record = func() { status.LastApplied = last } // Migrate would take a status without it for an old one.
		step.OnSuccess = func(context.Context) error {
			last.NextOnCall, last.Shortened = desired.applied.NextOnCall, desired.applied.Shortened
			return nil
		}
		if len(observed.Levels) == 0 {
			step.Verb, step.Detail = converge.Create, ""
		}
		// plan.Steps may already hold the step from followRoster. That step goes first, so that absences are followed
		// even if Terdut refuses the edited ladder. The roster step is dropped if the wanted ladder has been applied
		// before, or if both steps would write the same ladder.
		if step.Repair || len(plan.Steps) > 0 && plan.Steps[0].Fingerprint == step.Fingerprint {
			plan.Steps = nil
		}
		plan.Steps = append(plan.Steps, step)
		return plan, nil
	})
}

// Delete stores an empty ladder, since Terdut cannot delete one.
func (Service) Delete(
	ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutEscalationRule, record v1alpha1.Record,
) error {
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		observed, err := converge.Read(ctx, reader, scope.Lists().Escalation)
		if err != nil || len(compare(observed, terdut.Escalation{})) == 0 ||
			!converge.Confirm(&record.Remote, digest(observed)) {
			return converge.Plan{}, err
		}
		return converge.Plan{Steps: []converge.Step{store(scope, converge.Delete, terdut.Escalation{})}}, nil
	})
}

// Migrate updates a status from a release that had no status.remote.unconfirmed. There, a record was unconfirmed if the
// status had no lastApplied, or only lastApplied.pending.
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

// newRoster reads the team's days only if the ladder depends on them today.
func (s Service) newRoster(
	ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutEscalationRule,
	users *inventory.Index[terdut.User],
) (today Roster, err error) {
	spell := people.NewResolver(scope, users, nil).Spell
	today = Roster{Date: scope.Now, User: people.ByID(users), Availability: people.Everyone}
	if s.Availability != nil {
		today.Availability = s.Availability(scope, spell)
	}
	namesSomeoneAway := slices.ContainsFunc(UsersInUse(obj), func(username string) bool {
		return today.Availability(spell(v1alpha1.Name(username)), scope.Now) == people.Away
	})
	if !namesSomeoneAway && !hasNextOnCall(obj) {
		return today, nil
	}
	today.Days, err = converge.Read(ctx, reader, scope.Lists().Schedule(scope.Now))
	if converge.Unlistable(err) {
		return today, nil
	}
	return today, err
}

// UsersInUse gives the users whom the spec names, or named when it was last applied.
func UsersInUse(obj *v1alpha1.TerdutEscalationRule) []string {
	return append(people.Usernames(Mentions(obj.Spec)), lastApplied(obj).Usernames...)
}

func hasNextOnCall(obj *v1alpha1.TerdutEscalationRule) bool {
	return len(lastApplied(obj).NextOnCall) > 0 ||
		slices.ContainsFunc(obj.Spec.Levels, func(level v1alpha1.Level) bool {
			return slices.Contains(level.Targets, v1alpha1.Target{Type: v1alpha1.TargetNextOnCall})
		})
}

// followRoster gives the write, if one is due, that keeps the ladder up with the schedule while the spec cannot be
// applied.
func followRoster(
	scope converge.Scope, today Roster, observed terdut.Escalation, last *v1alpha1.AppliedEscalation,
) []converge.Step {
	ladder, shortened := today.follow(observed, *last)
	differences := compare(observed, ladder)
	if len(differences) == 0 {
		return nil
	}
	step := store(scope, converge.Update, ladder)
	step.Key, step.Detail = "roster", differences.String()
	step.Record = func() { last.Shortened = shortened }
	return []converge.Step{step}
}
