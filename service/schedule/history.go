package schedule

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// history is what the operator planned earlier. It tells the operator's own days from swaps that were made by hand.
type history struct {
	// users were in the spec when it was last applied.
	users []string
	// plan is who had each day in the last plan that Terdut was seen to hold.
	plan calendar
	// unconfirmedDays were sent to Terdut, and have not been read back.
	unconfirmedDays map[assignment]bool
	// unwritten is the part of the plan that the operator never wrote, since Terdut had it already or a swap was kept.
	unwritten calendar
	// assumed has the days that count as planned although the status has no plan; see assume.
	assumed calendar
	// provisional says that today was given to a substitute for a user who was missing or away.
	provisional bool
}

// assignment gives a day to a user.
type assignment struct {
	day  day
	user string
}

func newHistory(last *v1alpha1.AppliedSchedule, today day) history {
	h := history{unconfirmedDays: map[assignment]bool{}, assumed: calendar{}}
	if last == nil {
		return h
	}
	h.users = last.Users
	h.plan, h.unwritten = calendarOf(last.Shifts, today), calendarOf(last.Unwritten, today)
	h.provisional = last.ProvisionalDay == today.String()
	h.addUnconfirmed(last.Pending, today)
	return h
}

// addUnconfirmed counts days as the operator's own, wherever Terdut turns out to show them.
func (h history) addUnconfirmed(shifts []v1alpha1.Shift, today day) {
	for d, user := range eachDay(shifts, today, today+inventory.ScheduleDays) {
		h.unconfirmedDays[assignment{d, user}] = true
	}
}

// assume guesses which days the operator planned, when the status has been lost. A layer may have been replaced while
// no operator ran. Terdut then still holds the days of the replaced layer. If a day's holder is the person whom that
// layer would choose, the day counts as planned and not as a swap.
func (h history) assume(r rotation, observed calendar) {
	for d, holder := range observed {
		for _, l := range r.layers {
			if d <= l.until || !l.covers(d) {
				continue
			}
			present := slices.DeleteFunc(l.inTurn(d), func(user string) bool { return user == "" || r.isAway(user, d) })
			if len(present) > 0 && present[0] == holder {
				h.assumed[d] = holder
			}
		}
	}
}

// planned says whether someone holds a day by the operator's plan.
func (h history) planned(d day, holder string) bool {
	return holder != "" && (h.plan[d] == holder || h.assumed[d] == holder || h.wrote(d, holder))
}

// wrote says whether the operator has given a day to someone in Terdut. Only such a day may be cleared.
func (h history) wrote(d day, holder string) bool {
	return holder != "" && (h.plan[d] == holder && h.unwritten[d] != holder || h.unconfirmedDays[assignment{d, holder}])
}

// staysProvisional says whether today is planned for a substitute, or a substitute has yet to give it back.
func (h history) staysProvisional(chosen choice, planned, holder string, today day) bool {
	goesToSubstitute := chosen.substitute && planned == chosen.user
	notGivenBack := h.provisional && h.planned(today, holder) && holder != chosen.user
	return goesToSubstitute || notGivenBack
}
