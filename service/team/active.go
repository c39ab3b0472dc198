package team

import (
	"cmp"
	"context"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// active is true if an alert can arrive, and an incident that opened now would reach someone who is not away and has
// not left. A member who cannot be paged does not change that, and is only named.
func (s Service) active(
	ctx context.Context, scope converge.Scope, status *v1alpha1.TerdutTeamStatus, cannotBePaged []string,
) *converge.ActiveCondition {
	condition := converge.Worst(s.whomItPages(ctx, scope, status), noWayIn(ctx, scope, status.TeamID))
	if len(cannotBePaged) > 0 {
		condition.Message += ". Members who cannot be paged: [" + converge.Enumerate(cannotBePaged) + "]"
	}
	return condition
}

// noWayIn gives a false condition if Terdut shows that the team has no integration, and otherwise nil.
func noWayIn(ctx context.Context, scope converge.Scope, team int64) *converge.ActiveCondition {
	list := &scope.Inventory.Team(team).Integrations.Shared
	integrations, err := converge.CachedList(ctx, scope, list, scope.DriftCheck)
	if err != nil || len(integrations.All()) > 0 {
		return nil
	}
	return converge.Inactive(
		"The team has no integration in Terdut, so no alert can arrive; give it a TerdutAlertSource")
}

// whomItPages says whether an incident that opened now would reach someone, and sets status.onCall. It goes by the
// schedule and the ladder that Terdut holds, whoever made them.
func (s Service) whomItPages(
	ctx context.Context, scope converge.Scope, status *v1alpha1.TerdutTeamStatus,
) *converge.ActiveCondition {
	scope.Team.ID = status.TeamID
	users, usersErr := converge.CachedList(ctx, scope, &scope.Inventory.Users.Shared, scope.ServerDriftCheck)
	days, scheduleErr := converge.CachedList(ctx, scope, scope.Lists().Schedule(scope.Now), scope.DriftCheck)
	ladder, ladderErr := converge.CachedList(ctx, scope, scope.Lists().Escalation, scope.DriftCheck)
	incident := Incident{
		Opened: scope.Now, OnCall: people.OnCall(days, scope.Now), Ladder: ladder, Availability: people.Everyone,
		User: func(int64) terdut.User { return terdut.User{} },
	}
	if usersErr == nil {
		incident.User = people.ByID(users)
		if s.Availability != nil {
			incident.Availability = s.Availability(scope, people.NewResolver(scope, users, nil).Spell)
		}
	}
	status.OnCall = incident.User(incident.OnCall).Username

	if reach := incident.Reach(); reach.Someone() {
		return reaches(reach, status.OnCall)
	}
	if err := cmp.Or(usersErr, scheduleErr, ladderErr); err != nil {
		return converge.CannotTell("whom an incident would page", err)
	}
	if incident.OnCall == 0 {
		serverWide, err := people.ServerWideOnCall(ctx, scope)
		if err != nil {
			return converge.CannotTell("who is on call", err)
		}
		incident.ServerWideOnCall = serverWide.ID
	}
	return reachesNobody(incident.Reach(), ladder)
}

// reaches words the condition of a team whose incidents reach someone.
func reaches(reach Reach, onCall string) *converge.ActiveCondition {
	switch {
	case slices.Contains(reach.Available, onCall):
		return converge.Active("An incident would page %s, who is on call", onCall)
	case len(reach.Available) > 0:
		return converge.Active("An incident would reach %s, through the escalation ladder", reach.Available[0])
	default:
		return converge.Active("An incident would reach the ladder's fallback topic, where nobody can acknowledge it")
	}
}

// reachesNobody words the condition of a team whose incidents are not known to reach anyone.
func reachesNobody(reach Reach, ladder terdut.Escalation) *converge.ActiveCondition {
	switch obstacles := converge.Enumerate(reach.Obstacles); {
	case reach.ServerWide != "":
		return people.OnlyServerWide(reach.ServerWide)
	case len(reach.Unavailable) > 0:
		return converge.Inactive("An incident would page nobody who can answer: %s", obstacles)
	case len(reach.Obstacles) > 0:
		return converge.Inactive("An incident would page nobody: %s", obstacles)
	case ladder.FallbackTopic != "":
		return converge.Inactive("%s, and ntfy refuses the ladder's fallback topic, so an incident would page nobody",
			people.NobodyToday)
	default:
		return converge.Inactive(
			"%s, so an incident would page nobody; give the team a TerdutSchedule that covers today",
			people.NobodyToday)
	}
}
