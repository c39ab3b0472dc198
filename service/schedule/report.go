package schedule

import (
	"fmt"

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
	for d := max(v.today, r.start); v.observed[d] != ""; d++ {
		status.FilledUntil = d.String()
	}
	status.KeptDays = decided.kept.shifts()

	result := service.Result{Summary: "the schedule is filled until " + status.FilledUntil, RequeueAt: (v.today + 1).start()}
	if status.FilledUntil == "" {
		result.Summary = "the rotation starts on " + r.start.String() + ", beyond the horizon"
	}
	if kept := len(decided.kept); kept > 0 {
		result.Summary += fmt.Sprintf("; %d swapped day(s) kept", kept)
	}

	var empty []day
	for d := v.today; d < v.today+r.horizonDays; d++ {
		if v.observed[d] == "" {
			empty = append(empty, d)
		}
	}
	if len(empty) == 0 {
		result.Activity = v.resolver.Activity()
		return result
	}
	result.Summary += "; nobody is on call on " + spell(empty)
	if empty[0] == v.today {
		result.Activity = v.resolver.Activity(service.NobodyToday)
	} else {
		result.Activity = v.resolver.Activity("Nobody is on call on " + spell(empty))
	}
	return result
}
