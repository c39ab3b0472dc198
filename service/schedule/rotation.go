package schedule

import (
	"fmt"
	"slices"
	"time"
)

// rotation is a spec whose dates are parsed and whose users are looked up.
type rotation struct {
	// layers are in order of precedence. The last is the spec's own users.
	layers          []layer
	away, overrides []span
	// users is everyone in the layers that still have days to come, if Terdut has them.
	users       []string
	horizonDays day
	revertSwaps bool
}

// span is a run of days that concerns one person. A layer's has no user.
type span struct {
	user     string
	from, to day
}

func (s span) contains(d day) bool { return s.from <= d && d <= s.to }

type layer struct {
	span
	// field is where in the spec it stands, such as layers[0].
	field     string
	users     []string // in turn; "" for one whom Terdut lacks
	shiftDays day
	weekdays  []time.Weekday // nil for all
}

func (l layer) covers(d day) bool {
	return l.contains(d) && (l.weekdays == nil || slices.Contains(l.weekdays, d.start().Weekday()))
}

// inTurn gives the layer's users, starting with the one whose turn it is on a day.
func (l layer) inTurn(d day) []string {
	turn := int(max(0, d-l.from)/l.shiftDays) % len(l.users)
	return slices.Concat(l.users[turn:], l.users[:turn])
}

func (r rotation) base() layer { return r.layers[len(r.layers)-1] }

// choice is whom the spec puts on a day, and why.
type choice struct {
	user string // "" for nobody
	// field is the part of the spec that names the user.
	field      string
	overridden bool
	// substitute says that it is another person's turn. If that person is away and not missing, absent is their name.
	substitute bool
	absent     string
}

// choose gives a day to the last override that covers it, or else to the highest layer that has
// someone for it. A missing or absent user's day goes to the next in turn, so nobody else's days move.
func (r rotation) choose(d day) choice {
	for i, override := range slices.Backward(r.overrides) {
		if override.contains(d) && override.user != "" {
			return choice{user: override.user, field: fmt.Sprintf("overrides[%d]", i), overridden: true}
		}
	}
	var firstAway choice
	passedOver := false
	for _, l := range r.layers {
		if !l.covers(d) {
			continue
		}
		for _, user := range l.inTurn(d) {
			candidate := choice{user: user, field: l.field, substitute: passedOver, absent: firstAway.user}
			if user != "" && !r.isAway(user, d) {
				return candidate
			}
			if passedOver = true; user != "" && firstAway.user == "" {
				firstAway = candidate
			}
		}
	}
	return firstAway // Paging someone who is away is better than paging nobody.
}

// standIn is for a day that no layer covers, and whose holder has left or is away.
func (r rotation) standIn(d day) string {
	users := r.base().users
	if i := slices.IndexFunc(users, func(user string) bool { return user != "" && !r.isAway(user, d) }); i >= 0 {
		return users[i]
	}
	return ""
}

func (r rotation) isAway(user string, d day) bool {
	return user != "" && slices.ContainsFunc(r.away, func(absence span) bool { return absence.user == user && absence.contains(d) })
}

// doubt says why someone may not answer on a day, or is "".
func (r rotation) doubt(user string, d day) string {
	switch {
	case r.isAway(user, d):
		return "is away"
	case user != "" && !slices.Contains(r.users, user) && slices.ContainsFunc(r.layers, func(l layer) bool { return slices.Contains(l.users, user) }):
		return "has left"
	}
	return ""
}
