// Package schedule keeps a TerdutSchedule's rotation filled in Terdut.
//
// Two pure functions say who gets a day:
//
//  1. rotation.choose, in rotation.go, says whom the spec wants. That is the user of the last override for the day.
//     Without one, it is whoever has the turn in the highest layer, or the next in turn if that person is away.
//  2. The policy, in decide.go, says whether the day goes to that person or stays with whoever holds it in Terdut.
//     A day stays if it was swapped by hand, for example, or if it has begun.
//
// The other files read the spec and the server for those two, and turn the decision into writes and a status.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

const (
	eventShiftsMoved = "ShiftsMoved"
	eventMissedTurns = "MissedTurns"
)

// Service is the service of TerdutSchedule.
type Service struct{}

// Ensure fills the days from today to the horizon.
func (Service) Ensure(
	ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutSchedule,
) (converge.Result, error) {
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

		past := v.history(status, r)
		decided := decide(r, v.observed, past, v.today)
		plan := converge.Plan{
			Result:   v.report(status, r, decided),
			Steps:    append(v.assignments(status, decided, past), v.clearance(decided.clear)...),
			NotReady: v.resolver.Missing("their days go to the next person"),
		}
		last := cmp.Or(status.LastApplied, &v1alpha1.AppliedSchedule{})
		if edited := last.RotationDigest != "" && last.RotationDigest != digest; edited && moved == nil {
			moved = v.movedDays(r, decided, day(last.ShiftDays))
		}
		if len(plan.Steps) == 0 {
			applied := &v1alpha1.AppliedSchedule{
				Users: r.users, Shifts: decided.plan.shifts(), Unwritten: decided.plan.without(past.wrote).shifts(),
				ProvisionalDay: decided.provisionalDay, RotationDigest: digest, ShiftDays: int64(r.base().shiftDays),
			}
			if scope.State.WriteInFlight(scope.Now) {
				applied.Pending = last.Pending // Days from a late write must not be mistaken for swaps.
			}
			status.LastApplied = applied
		}
		return plan, nil
	})
	if len(moved) > 0 && status.LastApplied != nil && status.LastApplied.RotationDigest == digest {
		scope.Events.Warning(eventShiftsMoved, fmt.Sprintf(
			"The edit of users, startDate or shiftDays gave %d day(s) to other people, the first on %s. "+
				"To change a rotation from a date on and move nothing before it, "+
				"undo the edit and add an entry to spec.layers", len(moved), moved[0]))
	}
	return result, err
}

// ExtendRecord adds to the record the days that a deletion may clear. The days in lastApplied.pending always count. The
// written days in lastApplied.shifts count only if the record is confirmed. With an unconfirmed record, those days date
// from before the object had the right to delete them.
func ExtendRecord(obj *v1alpha1.TerdutSchedule, record *v1alpha1.Record) {
	last := cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedSchedule{})
	record.Days = slices.Clone(last.Pending)
	if record.Unconfirmed || len(last.Shifts) == 0 {
		return
	}
	first, _ := parseDay(v1alpha1.Date(last.Shifts[0].From)) // The operator wrote it.
	unwritten := calendarOf(last.Unwritten, first)
	written := calendarOf(last.Shifts, first).without(func(d day, user string) bool { return unwritten[d] == user })
	record.Days = append(record.Days, written.shifts()...)
}

// Delete clears the recorded days after today that Terdut still shows. Today's holder finishes the day.
func (Service) Delete(
	ctx context.Context, scope converge.Scope, _ *v1alpha1.TerdutSchedule, record v1alpha1.Record,
) error {
	return scope.Remove(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		v, err := read(ctx, scope, reader, nil)
		if err != nil {
			return converge.Plan{}, err
		}
		past := newHistory(&v1alpha1.AppliedSchedule{Pending: record.Days}, v.today)
		stays := func(d day, holder string) bool { return d <= v.today || !past.wrote(d, holder) }
		return converge.Plan{Steps: v.clearance(v.observed.without(stays))}, nil
	})
}
