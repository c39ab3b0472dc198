package schedule

import (
	"maps"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// history is the days that the operator assigned earlier, by which it tells its own days from swaps made by hand.
type history struct {
	users   []string
	gave    calendar
	pending map[turn]bool
	// provisional says that today was given to a substitute for a user who was missing or away.
	provisional bool
}

type turn struct {
	day  day
	user string
}

func newHistory(last *v1alpha1.AppliedSchedule, today day) history {
	h := history{pending: map[turn]bool{}}
	if last == nil {
		return h
	}
	end := today + inventory.ScheduleDays
	h.users, h.gave = last.Users, maps.Collect(eachDay(last.Shifts, today, end))
	h.provisional = last.ProvisionalDay == today.String()
	h.add(last.Pending, today)
	return h
}

// add counts days as the operator's own wherever Terdut shows them.
func (h history) add(shifts []v1alpha1.Shift, today day) {
	for d, user := range eachDay(shifts, today, today+inventory.ScheduleDays) {
		h.pending[turn{d, user}] = true
	}
}

// assume stands in for a record that was lost with the cluster. A day that holds what a replaced layer would have given
// counts as the operator's own, since that layer may have been replaced while no operator ran.
func (h history) assume(r rotation, observed calendar) {
	for d, holder := range observed {
		for _, l := range r.layers {
			if d <= l.until || !l.covers(d) {
				continue
			}
			present := slices.DeleteFunc(l.inTurn(d), func(user string) bool { return user == "" || r.isAway(user, d) })
			if len(present) > 0 && present[0] == holder {
				h.pending[turn{d, holder}] = true
			}
		}
	}
}

func (h history) owns(d day, holder string) bool {
	return holder != "" && (h.gave[d] == holder || h.pending[turn{d, holder}])
}

// decision is what to do with each day from today on.
type decision struct {
	assign calendar // days to write
	clear  calendar // days to leave with nobody
	kept   calendar // swaps that stay
	plan   calendar // what counts as the operator's own, once the writes are done
	// provisionalDay is today's date if a substitute is on call today, or is about to be assigned.
	provisionalDay string
}

// decide is the whole policy of a schedule. It never looks at a day before today.
func decide(r rotation, observed calendar, past history, today day) decision {
	decided := decision{assign: calendar{}, clear: calendar{}, kept: calendar{}, plan: calendar{}}
	for d := today; d < today+inventory.ScheduleDays; d++ {
		holder, inHorizon := observed[d], d < today+r.horizonDays
		var chosen choice
		if inHorizon {
			chosen = r.choose(d)
		}
		ours, away, outside := past.owns(d, holder), r.isAway(holder, d), !slices.Contains(r.users, holder)
		dropped := outside && slices.Contains(past.users, holder)
		left := r.mustHandOver(holder, d, today)
		desired := chosen.user
		if inHorizon && desired == "" && (away || left || outside && (ours || dropped)) {
			desired = r.substitute(d)
		}
		if ours && away && !outside && !left && !chosen.overridden && r.isAway(desired, d) {
			desired = holder // Everyone is away, so moving the day would help nobody.
		}
		relieved := desired != "" && (left || away && !r.isAway(desired, d) || ours && d == today && past.provisional && !chosen.substitute)
		switch {
		case holder == desired:
		case holder == "", chosen.overridden, relieved:
			decided.assign[d] = desired
		case !inHorizon && len(r.users) > 0 && (ours || dropped || left): // With no users at all, clearing would only lose pages.
			decided.clear[d] = holder
		case ours && (d == today || desired == ""):
			desired = holder // Nobody is relieved in the middle of a day, or without someone to take over.
		case desired == "":
		case d != today && (ours || dropped || r.revertSwaps):
			decided.assign[d] = desired
		default:
			decided.kept[d] = holder
		}
		if desired != "" {
			decided.plan[d] = desired
		}
	}
	if past.staysProvisional(r.choose(today), decided.plan[today], observed[today], today) {
		decided.provisionalDay = today.String()
	}
	return decided
}

// mustHandOver is hasLeft, except that someone whose layer is replaced only today finishes the day.
func (r rotation) mustHandOver(holder string, d, today day) bool {
	return r.hasLeft(holder, d) && (d > today || r.hasLeft(holder, d-1))
}

// staysProvisional says whether today is planned for a substitute, or one has yet to give it back.
func (h history) staysProvisional(chosen choice, planned, holder string, today day) bool {
	return chosen.substitute && planned == chosen.user || h.provisional && h.owns(today, holder) && holder != chosen.user
}
