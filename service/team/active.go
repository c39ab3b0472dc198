package team

import (
	"cmp"
	"context"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// onlyFault drops a true condition, whose message says less than whom an incident would page.
func onlyFault(activity *converge.ActiveCondition) *converge.ActiveCondition {
	if activity.Reason == v1alpha1.ReasonActive {
		return nil
	}
	return activity
}

// noWayIn is nil unless Terdut shows that the team has no integration.
func noWayIn(ctx context.Context, scope converge.Scope, team int64) *converge.ActiveCondition {
	integrations, err := converge.CachedList(ctx, scope, &scope.Inventory.Team(team).Integrations.Shared, scope.DriftCheck)
	if err != nil || len(integrations.All()) > 0 {
		return nil
	}
	return converge.Inactive("The team has no integration in Terdut, so no alert can arrive; give it a TerdutAlertSource")
}

// whomItPages says whether an incident that opened now would reach someone, and sets status.onCall. It goes by the
// schedule and the ladder that Terdut holds, whoever made them.
func (s Service) whomItPages(ctx context.Context, scope converge.Scope, status *v1alpha1.TerdutTeamStatus) *converge.ActiveCondition {
	scope.Team.ID = status.TeamID
	lists := scope.Lists()
	users, usersErr := converge.CachedList(ctx, scope, &scope.Inventory.Users.Shared, scope.ServerDriftCheck)
	userOf := func(id int64) (user terdut.User) {
		if usersErr == nil {
			user, _ = users.ByID(id)
		}
		return user
	}
	days, scheduleErr := converge.CachedList(ctx, scope, lists.Schedule(scope.Now), scope.DriftCheck)
	holder := userOf(people.OnCall(days, scope.Now))
	status.OnCall = holder.Username
	doubts := func(string) string { return "" }
	if s.Doubts != nil {
		doubts = s.Doubts(scope, func(username v1alpha1.Name) string { return spelling(users, username) })
	}
	if doubt := doubts(holder.Username); doubt != "" {
		return converge.Inactive("%s", people.OnCallBut(holder.Username, doubt))
	}
	if terdut.IsTopic(holder.NtfyTopic) {
		return converge.Active("An incident would page %s, who is on call", holder.Username)
	}

	ladder, ladderErr := converge.CachedList(ctx, scope, lists.Escalation, scope.DriftCheck)
	// fault says what is wrong with the first person who would have been paged.
	var fault string
	if holder.ID != 0 {
		fault = holder.Username + " has " + people.TopicFault(holder)
	}
	for _, level := range ladder.Levels {
		for _, target := range level.Targets {
			user := userOf(target.UserID)
			if user.ID == 0 {
				continue
			}
			switch doubt := doubts(user.Username); {
			case doubt != "":
				fault = cmp.Or(fault, user.Username+" "+doubt)
			case terdut.IsTopic(user.NtfyTopic):
				return converge.Active("An incident would reach %s, through the escalation ladder", user.Username)
			default:
				fault = cmp.Or(fault, user.Username+" has "+people.TopicFault(user))
			}
		}
	}
	if terdut.IsTopic(ladder.FallbackTopic) {
		return converge.Active("An incident would reach the ladder's fallback topic, where nobody can acknowledge it")
	}
	if err := cmp.Or(usersErr, scheduleErr, ladderErr); err != nil {
		return converge.CannotTell("whom an incident would page", err)
	}
	if holder.ID == 0 {
		if doubt := people.ServerWideDoubt(ctx, scope); doubt != nil {
			return doubt
		}
	}
	switch {
	case fault != "":
		return converge.Inactive("An incident would page nobody: %s", fault)
	case ladder.FallbackTopic != "":
		return converge.Inactive("%s, and ntfy refuses the ladder's fallback topic, so an incident would page nobody", people.NobodyToday)
	default:
		return converge.Inactive("%s, so an incident would page nobody; give the team a TerdutSchedule that covers today", people.NobodyToday)
	}
}

// spelling gives a username as Terdut has it, or "". Users is nil if they could not be read.
func spelling(users *inventory.Index[terdut.User], username v1alpha1.Name) string {
	if users == nil {
		return ""
	}
	if named := users.Resolve(username.String()); len(named) > 0 {
		return named[0].Username
	}
	return ""
}
