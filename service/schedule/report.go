package schedule

import (
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// report fills the status with who is on call in Terdut, which swaps can make differ from the spec.
func (v *view) report(status *v1alpha1.TerdutScheduleStatus, r rotation, decided decision) converge.Result {
	status.OnCall, status.Next, status.NextFrom = v.observed[v.today], "", ""
	status.OnCallDoubt = string(r.unavailability(status.OnCall, v.today))
	for _, d := range v.observed.days() {
		if status.Next == "" && v.observed[d] != status.OnCall {
			status.Next, status.NextFrom = v.observed[d], d.String()
		}
		if d < v.today+r.horizonDays {
			v.resolver.Include(v.entries[d].UserID)
		}
	}
	status.FilledUntil = ""
	for d := max(v.today, r.base().from); v.observed[d] != ""; d++ {
		status.FilledUntil = d.String()
	}
	status.KeptDays = decided.kept.shifts()

	result := converge.Result{Summary: "the schedule is filled until " + status.FilledUntil, RequeueAt: (v.today + 1).start()}
	if status.FilledUntil == "" {
		result.Summary = "the rotation starts on " + r.base().from.String() + ", beyond the horizon"
	}
	if kept := len(decided.kept); kept > 0 {
		result.Summary += fmt.Sprintf("; %d swapped day(s) kept", kept)
	}

	var empty []day
	var doubts []string
	named := map[people.Unavailability]bool{people.Available: true} // Only the first day is named for each kind of doubt.
	for d := v.today; d < v.today+r.horizonDays; d++ {
		holder := v.observed[d]
		if holder == "" {
			empty = append(empty, d)
		} else if doubt := r.unavailability(holder, d); !named[doubt] {
			named[doubt], doubts = true, append(doubts, r.explain(holder, d))
		}
	}
	var gaps []string
	if len(empty) > 0 {
		result.Summary += "; nobody is on call on " + formatRange(empty)
		gaps = []string{"Nobody is on call on " + formatRange(empty)}
		if empty[0] == v.today {
			gaps = []string{people.NobodyToday}
		}
	}
	result.Active = v.resolver.ActiveCondition(append(gaps, doubts...)...)
	for _, note := range r.missedTurns(v.today) {
		result.Active.Message += ". " + note.Message
		if v.scope.Edited() {
			v.scope.Events.Warning(eventMissedTurns, note.Message)
		}
	}
	return result
}

// explain says why someone holds a day on which they may not answer.
func (r rotation) explain(holder string, d day) string {
	switch chosen, doubt := r.choose(d), r.unavailability(holder, d); {
	case chosen.overridden && chosen.user == holder:
		return fmt.Sprintf("%s %s, but %s gives them %s", holder, doubt, chosen.field, d)
	case doubt == people.Away:
		return fmt.Sprintf("%s is away on %s and keeps the day, since nobody else has taken it", holder, d)
	default:
		return fmt.Sprintf("%s has left, but still holds %s", holder, d)
	}
}

// movedDays gives the days that an edit of the rotation takes from someone. A layer's days count only
// if shiftDays has changed, since that is all that a layer takes from the schedule.
func (v *view) movedDays(r rotation, decided decision, newShiftDays bool) []day {
	return slices.DeleteFunc(decided.assign.days(), func(d day) bool {
		chosen := r.choose(d)
		return v.observed[d] == "" || r.isAway(v.observed[d], d) || slices.Contains(v.deleted, v.observed[d]) || chosen.overridden || chosen.field != r.base().field && !newShiftDays
	})
}
