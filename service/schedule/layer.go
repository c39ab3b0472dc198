package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/service/converge"
)

const daysPerWeek = 7

// layer is one rotation of a schedule: its own users, or an entry of spec.layers.
type layer struct {
	span
	// until is the last day on which the layer counts. It is earlier than the span's end if higher layers replace
	// this one for good.
	until day
	// field is where the layer stands in the spec, such as layers[0].
	field        string
	users        []string // in turn; "" for one whom Terdut lacks
	shiftDays    day
	weekdays     []time.Weekday // nil for all
	countOwnDays bool
}

func (l layer) hasWeekdayOf(d day) bool {
	return l.weekdays == nil || slices.Contains(l.weekdays, d.start().Weekday())
}

func (l layer) covers(d day) bool { return l.contains(d) && l.hasWeekdayOf(d) }

// turn gives the index of the user whose turn it is on a day.
func (l layer) turn(d day) int {
	elapsed := max(0, d-l.from)
	if l.countOwnDays {
		elapsed = elapsed/daysPerWeek*l.ownDaysInFirst(daysPerWeek) + l.ownDaysInFirst(elapsed%daysPerWeek)
	}
	return int(elapsed/l.shiftDays) % len(l.users)
}

func (l layer) ownDaysInFirst(days day) (own day) {
	for d := range days {
		if l.hasWeekdayOf(l.from + d) {
			own++
		}
	}
	return own
}

// inTurn gives the layer's users, starting with the one whose turn it is on a day.
func (l layer) inTurn(d day) []string {
	turn := l.turn(d)
	return slices.Concat(l.users[turn:], l.users[:turn])
}

// setUntil sets each layer's until, which is the last day on which the layer counts. The starts and ends of all layers
// cut time into periods. Within a period every week is alike, so only the period's first week is examined. A layer
// counts in a period if it is the highest layer on some day of that week. until is the end of the last such period.
func setUntil(layers []layer) {
	var edges []day
	for i, l := range layers {
		layers[i].until, edges = -never, append(edges, l.from, l.to+1)
	}
	slices.Sort(edges)
	for i, end := range edges[1:] {
		for d := edges[i]; d < min(end, edges[i]+daysPerWeek); d++ {
			if highest := slices.IndexFunc(layers, func(l layer) bool { return l.covers(d) }); highest >= 0 {
				layers[highest].until = end - 1
			}
		}
	}
}

// MissedTurn is a layer in which someone never gets a turn.
type MissedTurn struct {
	// Field is where the layer stands, such as spec.layers[0].
	Field   string
	Message string
}

// missedTurns looks at the layers that have days to come.
func (r rotation) missedTurns(today day) (missed []MissedTurn) {
	for i, l := range r.layers {
		if l.until < today {
			continue
		}
		if users := l.withoutTurn(r.layers[:i]); len(users) > 0 {
			field := "spec." + l.field
			missed = append(missed, MissedTurn{field, fmt.Sprintf(
				"%s never gives a turn to %s: theirs always fall on days of the week that it does not decide. "+
					"Use a layer with days and countOwnDays", field, converge.Enumerate(users))})
		}
	}
	return missed
}

// withoutTurn gives the users whose turns all fall on weekdays that the layer does not decide. For example, with seven
// users and daily shifts, the same two always have the weekend, which a higher layer may have taken.
func (l layer) withoutTurn(higher []layer) []string {
	if l.shiftDays >= daysPerWeek {
		return nil // Each shift has every day of the week.
	}
	hasTurn := map[string]bool{"": true}
	cycle := l.shiftDays * day(len(l.users)) // After this many weeks, turns and weekdays are in step again.
	for first := l.from; first < l.from+daysPerWeek; first++ {
		taken := slices.ContainsFunc(higher, func(h layer) bool { return h.contains(l.until) && h.hasWeekdayOf(first) })
		if taken || !l.hasWeekdayOf(first) {
			continue
		}
		for week := range cycle {
			hasTurn[l.users[l.turn(first+week*daysPerWeek)]] = true
		}
	}
	users := slices.DeleteFunc(slices.Clone(l.users), func(user string) bool { return hasTurn[user] })
	return slices.Compact(slices.Sorted(slices.Values(users)))
}
