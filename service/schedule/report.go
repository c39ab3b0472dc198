package schedule

import (
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// report fills the status with who is on call in Terdut, which swaps can make differ from the spec.
func (v *view) report(status *v1alpha1.TerdutScheduleStatus, r rotation, decided decision) service.Result {
	status.OnCall, status.Next, status.NextFrom = v.observed[v.today], "", ""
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

	result := service.Result{Summary: "the schedule is filled until " + status.FilledUntil, RequeueAt: (v.today + 1).start()}
	if status.FilledUntil == "" {
		result.Summary = "the rotation starts on " + r.base().from.String() + ", beyond the horizon"
	}
	if kept := len(decided.kept); kept > 0 {
		result.Summary += fmt.Sprintf("; %d swapped day(s) kept", kept)
	}

	var empty, unattended []day
	for d := v.today; d < v.today+r.horizonDays; d++ {
		if v.observed[d] == "" {
			empty = append(empty, d)
		} else if r.isAway(v.observed[d], d) && !r.choose(d).overridden {
			unattended = append(unattended, d)
		}
	}
	var gaps []string
	if len(empty) > 0 {
		result.Summary += "; nobody is on call on " + spell(empty)
		if gaps = []string{"Nobody is on call on " + spell(empty)}; empty[0] == v.today {
			gaps = []string{service.NobodyToday}
		}
	}
	if len(unattended) > 0 {
		gaps = append(gaps, fmt.Sprintf("%s is away on %s and keeps the day, since nobody else has taken it", v.observed[unattended[0]], unattended[0]))
	}
	result.Activity = v.resolver.Activity(gaps...)
	return result
}

// movedDays gives the days that the spec's own users take from someone.
func (v *view) movedDays(r rotation, decided decision) []day {
	return slices.DeleteFunc(decided.assign.days(), func(d day) bool {
		return v.observed[d] == "" || r.isAway(v.observed[d], d) || r.choose(d).field != r.base().field
	})
}
