// Package schedule keeps a TerdutSchedule's rotation filled in Terdut. The policy is the pure function decide; the rest
// reads its input from the server and turns its decision into steps.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

const (
	eventShiftsMoved = "ShiftsMoved"
	eventMissedTurns = "MissedTurns"
)

// Service is the service of TerdutSchedule.
type Service struct{}

// Ensure fills the days from today to the horizon.
func (Service) Ensure(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutSchedule) (converge.Result, error) {
	status, digest := &obj.Status, rotationDigest(obj.Spec)
	var moved []day
	result, err := scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		v, err := read(ctx, scope, reader, obj.Status.LastApplied)
		if err != nil {
			return converge.Plan{}, err
		}
		r, err := v.rotation(obj.Spec)
		if err != nil {
			return converge.Plan{}, err
		}
		scope.IntendSingleton("the schedule", len(v.observed) > 0)
		status.GoneUsers = v.resolver.Gone()

		past := newHistory(status.LastApplied, v.today)
		if last := status.LastApplied; last == nil || last.RotationDigest == "" && len(last.Users) == 0 { // No plan has been completed.
			past.assume(r, v.observed)
		}
		for _, previous := range status.Previous {
			if previous.Team.ID == scope.Team.ID {
				past.add(previous.Days, v.today) // It is back in this team, or has taken over from another object.
			}
		}
		decided := decide(r, v.observed, past, v.today)
		plan := converge.Plan{
			Result:   v.report(status, r, decided),
			Steps:    append(v.assignments(status, decided, past), v.clearance(decided.clear)...),
			NotReady: v.resolver.Missing("their days go to the next person"),
		}
		if last := status.LastApplied; moved == nil && last != nil && last.RotationDigest != "" && last.RotationDigest != digest {
			moved = v.movedDays(r, decided, !strings.HasPrefix(last.RotationDigest, fmt.Sprint(int64(r.base().shiftDays), "-")))
		}
		if len(plan.Steps) == 0 {
			applied := &v1alpha1.AppliedSchedule{
				Users: r.users, Shifts: decided.plan.shifts(), ProvisionalDay: decided.provisionalDay, RotationDigest: digest,
			}
			if status.LastApplied != nil && scope.State.WriteInFlight(scope.Now) {
				applied.Pending = status.LastApplied.Pending // Days from a late write must not be mistaken for swaps.
			}
			status.LastApplied = applied
		}
		return plan, nil
	})
	if len(moved) > 0 && status.LastApplied != nil && status.LastApplied.RotationDigest == digest {
		scope.Events.Warning(eventShiftsMoved, fmt.Sprintf("The edit of users, startDate or shiftDays gave %d day(s) to other people, the first on %s. "+
			"To change a rotation from a date on and move nothing before it, undo the edit and add an entry to spec.layers", len(moved), moved[0]))
	}
	return result, err
}

// ExtendRecord adds the days that the object has filled or was filling. While the record is an intent, only the latter
// can be its own work: the others were there before it.
func ExtendRecord(obj *v1alpha1.TerdutSchedule, record *v1alpha1.Record) {
	last := cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedSchedule{})
	record.Days = slices.Clone(last.Pending)
	if !record.Unconfirmed {
		record.Days = append(record.Days, last.Shifts...)
	}
}

// Delete clears the recorded days after today that Terdut still shows. Today's holder finishes the day.
func (Service) Delete(ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutSchedule, record v1alpha1.Record) error {
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		v, err := read(ctx, scope, reader, nil)
		if err != nil {
			return converge.Plan{}, err
		}
		past := newHistory(&v1alpha1.AppliedSchedule{Pending: record.Days}, v.today)
		ours := maps.Clone(v.observed)
		maps.DeleteFunc(ours, func(d day, holder string) bool { return d <= v.today || !past.owns(d, holder) })
		return converge.Plan{Steps: v.clearance(ours)}, nil
	})
}

// view is a schedule as the server holds it, from today on.
type view struct {
	scope    converge.Scope
	list     *inventory.Shared[[]terdut.ScheduleEntry]
	today    day
	resolver *people.Resolver
	userIDs  map[string]int64
	entries  map[day]terdut.ScheduleEntry
	observed calendar
	// deleted is the holders who are no users any more. Terdut may keep their days.
	deleted []string
}

func read(ctx context.Context, scope converge.Scope, reader *converge.Reader, last *v1alpha1.AppliedSchedule) (*view, error) {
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
			if holder == "" || len(users.Named(holder)) > 0 { // A new user of the same name does not get the old one's pages.
				holder = fmt.Sprintf("user %d", entry.UserID)
			}
			v.deleted = append(v.deleted, holder)
		}
		v.entries[d], v.observed[d] = entry, holder
	}
	return v, nil
}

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
		v.resolver.Lookup(mention.Username)
	}
	for _, holder := range v.deleted {
		r.lastDays[holder] = -never
	}
	return r, nil
}

// assignments makes one step for each user, starting with the one whose day comes first.
func (v *view) assignments(status *v1alpha1.TerdutScheduleStatus, decided decision, past history) []converge.Step {
	assign := decided.assign
	var users []string
	daysOf := map[string][]day{}
	for _, d := range assign.days() {
		user := assign[d]
		if daysOf[user] == nil {
			users = append(users, user)
		}
		daysOf[user] = append(daysOf[user], d)
	}

	steps := make([]converge.Step, len(users))
	for i, user := range users {
		days := daysOf[user]
		verb, replace := converge.Create, slices.ContainsFunc(days, func(d day) bool { return v.observed[d] != "" })
		if replace {
			verb = converge.Update
		}
		steps[i] = converge.Step{
			Verb: verb, Key: "days/" + user, Subject: fmt.Sprintf("the days of %q", user), Detail: formatRange(days),
			Repair:      !slices.ContainsFunc(days, func(d day) bool { return past.gave[d] != user }),
			Fingerprint: user + " from " + days[0].String(), Changes: v.list,
			// Without this record, the days would look like swaps after a crash and an edit of the spec.
			Record: func() { v.notePending(status, decided, past) },
			Write: func(ctx context.Context) error {
				return v.scope.Client.AssignDays(ctx, v.scope.Team.ID, v.userIDs[user], dates(days), replace)
			},
		}
	}
	return steps
}

// maxPending limits lastApplied.pending to three edits of the longest daily rotation. Older writes have long ended.
const maxPending = 3 * inventory.ScheduleDays

func (v *view) notePending(status *v1alpha1.TerdutScheduleStatus, decided decision, past history) {
	status.LastApplied = cmp.Or(status.LastApplied, &v1alpha1.AppliedSchedule{})
	last := status.LastApplied
	last.ProvisionalDay = decided.provisionalDay

	added := maps.Clone(decided.assign)
	maps.DeleteFunc(added, past.owns)
	for d, user := range added {
		past.pending[turn{d, user}] = true
	}
	last.Pending = append(last.Pending, added.shifts()...)
	if len(last.Pending) <= maxPending {
		return
	}
	// The oldest pending entries are dropped. First move the days that Terdut shows into Shifts, so they stay ours.
	gave := calendar{}
	maps.Copy(gave, past.gave)
	for d, holder := range v.observed {
		if past.owns(d, holder) {
			gave[d] = holder
		}
	}
	last.Shifts, last.Pending = gave.shifts(), last.Pending[len(last.Pending)-maxPending:]
}

func (v *view) clearance(unwanted calendar) []converge.Step {
	if len(unwanted) == 0 {
		return nil
	}
	days := unwanted.days()
	return []converge.Step{{Verb: converge.Delete, Key: "days", Subject: "days of the schedule", Detail: formatRange(days), Changes: v.list, Write: func(ctx context.Context) error {
		for _, d := range days {
			if err := v.scope.Client.DeleteScheduleEntry(ctx, v.scope.Team.ID, v.entries[d].ID); err != nil {
				return err
			}
		}
		return nil
	}}}
}

func dates(days []day) []string {
	spelled := make([]string, len(days))
	for i, d := range days {
		spelled[i] = d.String()
	}
	return spelled
}

func formatRange(days []day) string {
	if len(days) == 1 {
		return days[0].String()
	}
	return fmt.Sprintf("%d days between %s and %s", len(days), days[0], days[len(days)-1])
}
