package escalation

import (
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

// roster is who can be paged today, and who is next on call. Terdut has no target for that person, so the ladder names them.
type roster struct {
	users *inventory.Index[terdut.User]
	// doubt says why someone may not answer today, or gives "".
	doubt func(username string) people.Unavailability
	// next is the next other person to hold a day in Terdut who can answer today, or else whoever is on call. It is zero
	// for a rule that has no NextOnCall target.
	next terdut.Target
}

func (s Service) readRoster(ctx context.Context, scope converge.Scope, reader *converge.Reader, obj *v1alpha1.TerdutEscalationRule) (roster, error) {
	users, err := reader.Users(ctx)
	if err != nil {
		return roster{}, err
	}
	r := roster{users: users, doubt: s.doubts(scope, people.NewResolver(scope, users, nil))}
	if !hasNextOnCall(obj) {
		return r, nil
	}
	days, err := converge.Read(ctx, reader, scope.Lists().Schedule(scope.Now))
	if err != nil && !converge.Unlistable(err) {
		return r, err
	}
	r.next.Kind = terdut.TargetOnCall
	holder, today, first := people.OnCall(days, scope.Now), scope.Now.UTC().Format(time.DateOnly), ""
	for _, day := range days {
		user, exists := users.ByID(day.UserID)
		if day.Date > today && (first == "" || day.Date < first) && day.UserID != holder && exists && r.doubt(user.Username) == "" {
			r.next, first = targetOf(day.UserID), day.Date
		}
	}
	return r, nil
}

func (s Service) doubts(scope converge.Scope, resolver *people.Resolver) func(username string) people.Unavailability {
	availability := people.Everyone
	if s.Availability != nil {
		availability = s.Availability(scope, func(username v1alpha1.Name) string {
			user, _ := resolver.Find(username)
			return user.Username
		})
	}
	return func(username string) people.Unavailability { return availability(username, scope.Now) }
}

func hasNextOnCall(obj *v1alpha1.TerdutEscalationRule) bool {
	return len(lastApplied(obj).NextOnCall) > 0 || slices.ContainsFunc(obj.Spec.Levels, func(level v1alpha1.Level) bool {
		return slices.Contains(level.Targets, v1alpha1.Target{Type: v1alpha1.TargetNextOnCall})
	})
}

// handOver puts the next person into the ladder that Terdut holds, for as long as the spec cannot be applied.
func (r roster) handOver(scope converge.Scope, observed terdut.Escalation, levels []v1alpha1.NextOnCallLevel) []converge.Step {
	ladder := observed
	ladder.Levels = slices.Clone(observed.Levels)
	due := false
	for _, level := range levels {
		if level.Index < 0 || level.Index >= int64(len(ladder.Levels)) {
			continue
		}
		targets := []terdut.Target{r.next}
		for _, id := range level.Others {
			targets = append(targets, targetOf(id))
		}
		due = due || !slices.Equal(r.existing(targets), r.existing(observed.Levels[level.Index].Targets))
		ladder.Levels[level.Index].Targets = targets
	}
	if !due {
		return nil
	}
	for i, level := range ladder.Levels {
		ladder.Levels[i].Targets = r.existing(level.Targets)
	}
	step := store(scope, converge.Update, ladder)
	step.Key, step.Detail = "next", fmt.Sprintf("NextOnCall is now %s", formatTargets([]terdut.Target{r.next}))
	return []converge.Step{step}
}

// existing leaves out deleted users, for whom Terdut would refuse the ladder. With nobody left, it pages whoever is on call.
func (r roster) existing(targets []terdut.Target) []terdut.Target {
	targets = slices.DeleteFunc(asSet(targets), func(t terdut.Target) bool {
		_, exists := r.users.ByID(t.UserID)
		return t.Kind == terdut.TargetUser && !exists
	})
	if len(targets) == 0 {
		return []terdut.Target{{Kind: terdut.TargetOnCall}}
	}
	return targets
}

// targetOf pages a user or, for the id 0, whoever is on call.
func targetOf(userID int64) terdut.Target {
	if userID == 0 {
		return terdut.Target{Kind: terdut.TargetOnCall}
	}
	return terdut.Target{Kind: terdut.TargetUser, UserID: userID}
}
