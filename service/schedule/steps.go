package schedule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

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
			Repair:      !slices.ContainsFunc(days, func(d day) bool { return past.plan[d] != user }),
			Fingerprint: user + " from " + days[0].String(), Changes: v.list,
			// Without this record, the days would look like swaps after a crash and an edit of the spec.
			Record: func() { v.noteUnconfirmed(status, decided, past) },
			Write: func(ctx context.Context) error {
				return v.scope.Client.AssignDays(ctx, v.scope.Team.ID, v.userIDs[user], dates(days), replace)
			},
		}
	}
	return steps
}

// maxUnconfirmed limits lastApplied.pending to what three edits of the longest daily rotation write. A write that is
// older than those has either landed or failed.
const maxUnconfirmed = 3 * inventory.ScheduleDays

// noteUnconfirmed records the days that are about to be written.
func (v *view) noteUnconfirmed(status *v1alpha1.TerdutScheduleStatus, decided decision, past history) {
	status.LastApplied = cmp.Or(status.LastApplied, &v1alpha1.AppliedSchedule{})
	last := status.LastApplied
	last.ProvisionalDay = decided.provisionalDay

	added := decided.assign.without(past.wrote)
	for d, user := range added {
		past.unconfirmedDays[assignment{d, user}] = true
	}
	last.Pending = append(last.Pending, added.shifts()...)
	if len(last.Pending) <= maxUnconfirmed {
		return
	}
	// The oldest entries are dropped. Those that Terdut shows move to Shifts, or they would turn into swaps.
	plan := calendar{}
	maps.Copy(plan, past.plan)
	for d, holder := range v.observed {
		if past.wrote(d, holder) {
			plan[d] = holder
		}
	}
	last.Shifts, last.Pending = plan.shifts(), last.Pending[len(last.Pending)-maxUnconfirmed:]
}

// clearance makes the step that empties some days, if there are any.
func (v *view) clearance(unwanted calendar) []converge.Step {
	if len(unwanted) == 0 {
		return nil
	}
	days := unwanted.days()
	return []converge.Step{{
		Verb: converge.Delete, Key: "days", Subject: "days of the schedule", Detail: formatRange(days), Changes: v.list,
		Write: func(ctx context.Context) error {
			for batch := range slices.Chunk(days, daysAtOnce) {
				if err := v.deleteEntries(ctx, batch); err != nil {
					return err
				}
			}
			return nil
		},
	}}
}

// daysAtOnce is how many days are cleared side by side. Terdut takes one request for each day, and a deleted schedule
// has to be gone before `helm uninstall && helm install` applies it again.
const daysAtOnce = 8

// deleteEntries prefers the error of a request whose outcome is unknown, since the engine has to wait for that one.
func (v *view) deleteEntries(ctx context.Context, days []day) error {
	errs := make([]error, len(days))
	var requests sync.WaitGroup
	for i, d := range days {
		requests.Go(func() { errs[i] = v.scope.Client.DeleteScheduleEntry(ctx, v.scope.Team.ID, v.entries[d].ID) })
	}
	requests.Wait()
	if i := slices.IndexFunc(errs, converge.MayHaveApplied); i >= 0 {
		return errs[i]
	}
	return cmp.Or(errs...)
}

func dates(days []day) []string {
	formatted := make([]string, len(days))
	for i, d := range days {
		formatted[i] = d.String()
	}
	return formatted
}

func formatRange(days []day) string {
	if len(days) == 1 {
		return days[0].String()
	}
	return fmt.Sprintf("%d days between %s and %s", len(days), days[0], days[len(days)-1])
}
