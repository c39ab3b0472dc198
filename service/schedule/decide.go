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
	// provisional says that today was given to a substitute for a missing user.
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
	for d, user := range eachDay(last.Pending, today, end) {
		h.pending[turn{d, user}] = true
	}
	return h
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
	// If Terdut has none of the rotation's users, no day is cleared, since that would only lose pages.
	noUsers := len(r.present()) == 0

	for d := today; d < today+inventory.ScheduleDays; d++ {
		holder := observed[d]
		desired, overridden := "", false
		inHorizon := d < today+r.horizonDays
		if inHorizon {
			desired, overridden = r.holder(d)
		}
		ours := past.owns(d, holder)
		dropped := slices.Contains(past.users, holder) && !slices.Contains(r.users, holder)

		if left := (ours || dropped) && !slices.Contains(r.users, holder); left && desired == "" && inHorizon {
			desired, _ = r.turn(r.start) // Before the start, the first user stands in for someone who has left.
		}

		switch {
		case holder == desired:
		case holder == "", overridden, ours && d == today && past.provisional && desired != "":
			decided.assign[d] = desired
		case desired == "" && !inHorizon && !noUsers && (ours || dropped):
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

	desired, overridden := r.holder(today)
	_, substitute := r.turn(today)
	if substitute && !overridden && decided.plan[today] == desired || past.provisional && past.owns(today, observed[today]) && observed[today] != desired {
		decided.provisionalDay = today.String()
	}
	return decided
}
