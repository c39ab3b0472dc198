package escalation

import (
	"context"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// active says whether everyone whom the ladder pages today can answer. If the schedule cannot be read, that is reported
// only here, so that the ladder is still applied.
func active(
	ctx context.Context, scope converge.Scope, today Roster, desired desiredLadder, resolver *people.Resolver,
) *converge.ActiveCondition {
	var gaps []string
	var unknown *converge.ActiveCondition
	for _, id := range desired.pagedIDs() {
		var gap string
		if id == onCallID {
			gap, unknown = onCallGap(ctx, scope, today, resolver)
		} else {
			gap = namedGap(today, id, resolver)
		}
		if gap != "" {
			gaps = append(gaps, gap)
		}
	}
	if desired.FallbackTopic != "" && !terdut.IsTopic(desired.FallbackTopic) {
		gaps = append(gaps, "ntfy refuses the fallback topic")
	}
	condition := converge.Worst(resolver.ActiveCondition(gaps...), unknown)
	for i, level := range desired.staffed {
		if len(level.leftOut) > 0 {
			condition.Message += ". " + today.explain(i, level)
		}
	}
	return condition
}

// pagedIDs gives everyone whom the ladder pages today, each once.
func (d desiredLadder) pagedIDs() (ids []int64) {
	for _, level := range d.staffed {
		ids = append(ids, level.ids...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// namedGap says why a user in the ladder may not answer, or gives "".
func namedGap(today Roster, id int64, resolver *people.Resolver) string {
	resolver.Include(id)
	switch username := today.User(id).Username; today.unavailability(id) {
	case people.Away:
		return username + " is away but stays in the ladder, since nobody can take their place"
	case people.Left:
		return username + " is in the ladder but has left"
	default:
		return ""
	}
}

// onCallGap says why a level that pages whoever is on call may get no answer, or why that cannot be told.
func onCallGap(
	ctx context.Context, scope converge.Scope, today Roster, resolver *people.Resolver,
) (gap string, unknown *converge.ActiveCondition) {
	const question = "who is on call"
	days, err := converge.CachedList(ctx, scope, scope.Lists().Schedule(scope.Now), scope.DriftCheck)
	if err != nil {
		return "", converge.CannotTell(question, err)
	}
	if holder := people.OnCall(days, scope.Now); holder != 0 {
		resolver.Include(holder)
		if !today.exists(holder) {
			return "Whoever is on call today is no longer a user", nil
		}
		if unavailability := today.unavailability(holder); unavailability != people.Available {
			return fmt.Sprintf("%s is on call but %s", today.User(holder).Username, unavailability), nil
		}
		return "", nil
	}

	switch serverWide, err := people.ServerWideOnCall(ctx, scope); {
	case err != nil:
		return "", converge.CannotTell(question, err)
	case terdut.IsTopic(serverWide.NtfyTopic):
		return "", people.OnlyServerWide(serverWide.Username)
	}
	return people.NobodyToday, nil
}

// explain says what became of a level that names someone who is away.
func (r Roster) explain(index int, level staffedLevel) string {
	names, verb := converge.Enumerate(level.leftOut), "is"
	if len(level.leftOut) > 1 {
		verb = "are"
	}
	switch {
	case !level.substituted:
		return fmt.Sprintf("%s %s away and %[2]s left out of levels[%d]", names, verb, index)
	case level.ids[0] == onCallID:
		return fmt.Sprintf("%s %s away, so levels[%d] pages whoever is on call instead", names, verb, index)
	}
	substitute := r.User(level.ids[0]).Username
	return fmt.Sprintf("%s %s away, so levels[%d] pages NextOnCall instead: %s", names, verb, index, substitute)
}
