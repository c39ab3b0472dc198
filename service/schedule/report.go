package schedule

import (
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// report fills the status with who is on call in Terdut. Swaps can make that differ from the spec.
func (v *view) report(status *v1alpha1.TerdutScheduleStatus, r rotation, decided decision) converge.Result {
	status.OnCall, status.Next, status.NextFrom = v.observed[v.today], "", ""
	status.OnCallDoubt = string(r.unavailability(status.OnCall, v.today))
	for _, d := range v.observed.days() {
		if v.observed[d] != status.OnCall {
			status.Next, status.NextFrom = v.observed[d], d.String()
			break
		}
	}
	status.FilledUntil = ""
	for d := max(v.today, r.base().from); v.observed[d] != ""; d++ {
		status.FilledUntil = d.String()
	}
	status.KeptDays = decided.kept.shifts()

	result := converge.Result{Summary: "the schedule is filled until " + status.FilledUntil}
	result.RequeueAt = (v.today + 1).start()
	if status.FilledUntil == "" {
		result.Summary = "the rotation starts on " + r.base().from.String() + ", beyond the horizon"
	}
	if kept := len(decided.kept); kept > 0 {
		result.Summary += fmt.Sprintf("; %d swapped day(s) kept", kept)
	}
	if empty := v.emptyDays(r); len(empty) > 0 {
		result.Summary += "; nobody is on call on " + formatRange(empty)
	}

	result.Active = v.active(r)
	for _, missed := range r.missedTurns(v.today) {
		result.Active.Message += ". " + missed.Message
		if v.scope.Edited() {
			v.scope.Events.Warning(eventMissedTurns, missed.Message)
		}
	}
	return result
}

func (v *view) emptyDays(r rotation) (empty []day) {
	for d := v.today; d < v.today+r.horizonDays; d++ {
		if v.observed[d] == "" {
			empty = append(empty, d)
		}
	}
	return empty
}

// active says whether each day inside the horizon has someone who can answer.
func (v *view) active(r rotation) *converge.ActiveCondition {
	var gaps []string
	switch empty := v.emptyDays(r); {
	case len(empty) == 0:
	case empty[0] == v.today:
		gaps = []string{people.NobodyToday}
	default:
		gaps = []string{"Nobody is on call on " + formatRange(empty)}
	}
	// The message names only the first day whose holder is away, and the first whose holder has left.
	reported := map[people.Unavailability]bool{people.Available: true}
	for d := v.today; d < v.today+r.horizonDays; d++ {
		v.resolver.Include(v.entries[d].UserID)
		if unavailability := r.unavailability(v.observed[d], d); !reported[unavailability] {
			reported[unavailability] = true
			gaps = append(gaps, r.explain(v.observed[d], d))
		}
	}
	// Someone who joins later needs a topic too. Someone whose last shift is over does not.
	for d := v.today; d < v.today+inventory.ScheduleDays; d++ {
		v.resolver.Include(v.userIDs[r.choose(d).user])
	}
	return v.resolver.ActiveCondition(gaps...)
}

// explain says why someone holds a day on which they may not answer.
func (r rotation) explain(holder string, d day) string {
	switch chosen, unavailability := r.choose(d), r.unavailability(holder, d); {
	case chosen.overridden && chosen.user == holder:
		return fmt.Sprintf("%s %s, but %s gives them %s", holder, unavailability, chosen.field, d)
	case unavailability == people.Away:
		return fmt.Sprintf("%s is away on %s and keeps the day, since nobody else has taken it", holder, d)
	default:
		return fmt.Sprintf("%s has left, but still holds %s", holder, d)
	}
}

// movedDays gives the days that an edit of users, startDate or shiftDays takes from someone. It leaves out the days
// that change hands for another reason. Of those three fields, only shiftDays affects the entries of spec.layers.
// OldShiftDays is 0 if the status does not have it.
func (v *view) movedDays(r rotation, decided decision, oldShiftDays day) []day {
	affectsLayers := oldShiftDays != 0 && oldShiftDays != r.base().shiftDays
	return slices.DeleteFunc(decided.assign.days(), func(d day) bool {
		holder, chosen := v.observed[d], r.choose(d)
		hadNobody := holder == "" || r.isAway(holder, d) || slices.Contains(v.deleted, holder)
		inLayer := chosen.field != r.base().field
		return hadNobody || chosen.overridden || inLayer && !affectsLayers
	})
}
