package team

import (
	"cmp"
	"context"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// activity says whether an incident that opened now would reach someone. It goes by the schedule and
// the ladder that Terdut holds, whoever made them.
func activity(ctx context.Context, scope converge.Scope, team int64) *converge.Activity {
	reader, lists := scope.Reader(), scope.Inventory.Team(team)
	users, usersErr := reader.Users(ctx)
	userOf := func(id int64) (user terdut.User) {
		if usersErr == nil {
			user, _ = users.ByID(id)
		}
		return user
	}
	days, scheduleErr := converge.Read(ctx, reader, lists.Schedule(scope.Now))
	holder := userOf(people.OnCall(days, scope.Now))
	if holder.NtfyTopic != "" {
		return converge.Active("An incident would page %s, who is on call", holder.Username)
	}

	ladder, ladderErr := converge.Read(ctx, reader, lists.Escalation)
	withoutTopic := holder.Username
	for _, level := range ladder.Levels {
		for _, target := range level.Targets {
			user := userOf(target.UserID)
			if user.NtfyTopic != "" {
				return converge.Active("An incident would reach %s, through the escalation ladder", user.Username)
			}
			withoutTopic = cmp.Or(withoutTopic, user.Username)
		}
	}
	switch err := cmp.Or(usersErr, scheduleErr, ladderErr); {
	case ladder.FallbackTopic != "":
		return converge.Active("An incident would reach the ladder's fallback topic, where nobody can acknowledge it")
	case err != nil:
		return converge.CannotTell("whom an incident would page", err)
	case withoutTopic != "":
		return converge.Inactive("An incident would page nobody: %s has no ntfy topic; give them one", withoutTopic)
	default:
		return converge.Inactive("%s, so an incident would page nobody; give the team a TerdutSchedule that covers today", people.NobodyToday)
	}
}
