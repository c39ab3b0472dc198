package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// view is a schedule as the server holds it, from today on.
type view struct {
	scope    converge.Scope
	list     *inventory.Shared[[]terdut.ScheduleEntry]
	today    day
	resolver *people.Resolver
	userIDs  map[string]int64
	entries  map[day]terdut.ScheduleEntry
	observed calendar
	// deleted has the holders whose users have been deleted. Terdut may keep their days.
	deleted []string
}

// read gets the days and the users from Terdut. Last tells how the usernames were spelled before, and may be nil.
func read(
	ctx context.Context, scope converge.Scope, reader *converge.Reader, last *v1alpha1.AppliedSchedule,
) (*view, error) {
	v := &view{
		scope: scope, list: scope.Lists().Schedule(scope.Now), today: dayOf(scope.Now),
		userIDs: map[string]int64{}, entries: map[day]terdut.ScheduleEntry{}, observed: calendar{},
	}
	entries, err := converge.Read(ctx, reader, v.list)
	if err != nil {
		return nil, err
	}
	users, err := reader.Users(ctx)
	if err != nil {
		return nil, err
	}
	var applied []string
	if last != nil {
		applied = slices.Clone(last.Users)
		for _, shift := range last.Shifts {
			applied = append(applied, shift.Username)
		}
	}
	v.resolver = people.NewResolver(scope, users, applied)
	for _, entry := range entries {
		d, err := parseDay(v1alpha1.Date(entry.Date))
		if err != nil || d < v.today {
			continue
		}
		user, exists := users.ByID(entry.UserID)
		holder := cmp.Or(entry.Username, user.Username)
		if !exists {
			// A new user of the same name does not get the deleted user's pages, and so must not pass for the holder.
			if holder == "" || len(users.Named(holder)) > 0 {
				holder = fmt.Sprintf("user %d", entry.UserID)
			}
			v.deleted = append(v.deleted, holder)
		}
		v.entries[d], v.observed[d] = entry, holder
	}
	return v, nil
}

// rotation parses the spec and looks up its users. A holder who has been deleted counts as having left.
func (v *view) rotation(spec v1alpha1.TerdutScheduleSpec) (rotation, error) {
	r, err := newRotation(spec, v.today, func(username v1alpha1.Name) string {
		user, _ := v.resolver.Find(username)
		v.userIDs[user.Username] = user.ID
		return user.Username
	})
	if err != nil {
		return r, err
	}
	for _, mention := range mentionsOutside(spec, r.partsOver(v.today)) {
		v.resolver.Require(mention.Username)
	}
	for _, holder := range v.deleted {
		r.lastDays[holder] = -never
	}
	return r, nil
}

// history gives what the status remembers of the days in this team.
func (v *view) history(status *v1alpha1.TerdutScheduleStatus, r rotation) history {
	last := status.LastApplied
	past := newHistory(last, v.today)
	if neverApplied := last == nil || last.RotationDigest == "" && len(last.Users) == 0; neverApplied {
		past.assume(r, v.observed)
	}
	// A previous record is in this team if teamRef was set back, or if another object has transferred the record.
	for _, previous := range status.Previous {
		if previous.Team.ID == v.scope.Team.ID {
			past.addUnconfirmed(previous.Days, v.today)
		}
	}
	return past
}
