package people

import (
	"cmp"
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// NobodyToday is what a team, a schedule or a rule reports when today has no holder.
const NobodyToday = "Nobody is on call today"

// OnCall gives the id of the user who holds the present day, or 0.
func OnCall(days []terdut.ScheduleEntry, now time.Time) int64 {
	today := now.UTC().Format(time.DateOnly)
	for _, day := range days {
		if day.Date == today {
			return day.UserID
		}
	}
	return 0
}

// ServerWideOnCall gives the user who holds today in the server-wide schedule. The user is zero if nobody does, or if
// the server has no such schedule.
func ServerWideOnCall(ctx context.Context, scope converge.Scope) (terdut.User, error) {
	list := scope.Inventory.Team(terdut.ServerWide).Schedule(scope.Now)
	days, err := converge.CachedList(ctx, scope, list, scope.ServerDriftCheck)
	holder := OnCall(days, scope.Now)
	if converge.Unlistable(err) || converge.NotThere(err) || err == nil && holder == 0 {
		return terdut.User{}, nil
	}
	users, usersErr := converge.CachedList(ctx, scope, &scope.Inventory.Users.Shared, scope.ServerDriftCheck)
	if err := cmp.Or(err, usersErr); err != nil {
		return terdut.User{}, err
	}
	user, _ := users.ByID(holder)
	return user, nil
}

// OnlyServerWide is the Active condition of a team or a rule that would page someone only if Terdut fell back on the
// server-wide schedule. Whether Terdut does that is not known.
func OnlyServerWide(username string) *converge.ActiveCondition {
	return converge.CannotTell("who is on call", converge.Errorf(v1alpha1.ReasonUnsupported,
		"only the server-wide schedule has someone today, %s, and Terdut is not known to use it for a team; "+
			"try `terdut-operator test-page`", username))
}
