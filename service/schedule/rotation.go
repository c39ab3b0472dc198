package schedule

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/service/people"
)

// rotation is a spec whose dates are parsed and whose users are looked up.
type rotation struct {
	// layers are in order of precedence. The last is the spec's own users.
	layers          []layer
	away, overrides []span
	// users is everyone in the layers that still have days to come, if Terdut has them.
	users []string
	// lastDays is when each person of a replaced layer leaves: the last day on which one of their layers counts.
	lastDays    map[string]day
	horizonDays day
	revertSwaps bool
}

// span is a run of days that concerns one person. A layer's has no user.
type span struct {
	user     string
	from, to day
}

func (s span) contains(d day) bool { return s.from <= d && d <= s.to }

func (r rotation) base() layer { return r.layers[len(r.layers)-1] }

// layerOf gives the layer that a choice comes from. For an override, or for nobody, that is the base.
func (r rotation) layerOf(chosen choice) layer {
	if i := slices.IndexFunc(r.layers, func(l layer) bool { return l.field == chosen.field }); i >= 0 {
		return r.layers[i]
	}
	return r.base()
}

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
// In a layer that has been replaced, only those count who are in a present layer too.
func (r rotation) choose(d day) choice {
	for i, override := range slices.Backward(r.overrides) {
		if override.contains(d) && override.user != "" {
			return choice{user: override.user, field: indexed("overrides", i), overridden: true}
		}
	}
	var firstAway choice
	passedOver := false
	for _, l := range r.layers {
		if !l.covers(d) {
			continue
		}
		for _, user := range l.inTurn(d) {
			if d > l.until && !r.serves(user, d) {
				continue
			}
			candidate := choice{user: user, field: l.field, substitute: passedOver, absent: firstAway.user}
			if user != "" && !r.isAway(user, d) {
				return candidate
			}
			passedOver = true
			if user != "" && firstAway.user == "" {
				firstAway = candidate
			}
		}
	}
	return firstAway // Paging someone who is away is better than paging nobody.
}

// substitute is for a day that no layer covers, and whose holder has left or is away.
func (r rotation) substitute(d day) string {
	users := r.base().users
	if i := slices.IndexFunc(users, func(user string) bool { return user != "" && r.unavailability(user, d) == people.Available }); i >= 0 {
		return users[i]
	}
	return ""
}

func (r rotation) isAway(user string, d day) bool {
	return user != "" && slices.ContainsFunc(r.away, func(absence span) bool { return absence.user == user && absence.contains(d) })
}

// serves says whether someone is in a layer that has started, and has neither ended nor been replaced.
func (r rotation) serves(user string, d day) bool {
	return slices.ContainsFunc(r.layers, func(l layer) bool { return l.from <= d && d <= l.until && slices.Contains(l.users, user) })
}

// hasLeft is false for someone whom no replaced layer names, such as a colleague who has helped out or swapped.
func (r rotation) hasLeft(user string, d day) bool {
	last, known := r.lastDays[user]
	return known && d > last
}

// unavailability says whether someone is away or has left on a day.
func (r rotation) unavailability(user string, d day) people.Unavailability {
	switch {
	case r.hasLeft(user, d):
		return people.Left
	case r.isAway(user, d):
		return people.Away
	}
	return people.Available
}
