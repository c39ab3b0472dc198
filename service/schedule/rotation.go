package schedule

import (
	"slices"

	"github.com/terdut-operator/terdut-operator/service/people"
)

// rotation is a spec whose dates are parsed and whose users are looked up.
type rotation struct {
	// layers has the highest first. The last is the base, which is the spec's own users.
	layers          []layer
	away, overrides []span
	// users is everyone in the layers that still have days to come, if Terdut has them.
	users []string
	// lastDays has everyone who is in a replaced layer, with the last day of the last of their layers.
	lastDays    map[string]day
	horizonDays day
	revertSwaps bool
}

// span is a run of days. That of an absence or an override has a user.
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
	// substitute says that the user takes the turn of someone who is away, or whom Terdut lacks.
	substitute bool
	// absent is the person whose turn it is, if they are away.
	absent string
}

// choose says whom the spec wants on a day. The last override that covers the day wins. Otherwise the highest layer
// that covers it decides. If the person whose turn it is there is away or missing, the next in turn takes the day, so
// that nobody else's days move. If that layer has nobody left, the next layer down decides.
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
				continue // The layer has been replaced, and this user is in no other.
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

// substitute gives the first available user of the base, or "". They take a day that no layer covers, such as one
// before startDate, if its holder cannot keep it.
func (r rotation) substitute(d day) string {
	for _, user := range r.base().users {
		if user != "" && r.unavailability(user, d) == people.Available {
			return user
		}
	}
	return ""
}

func (r rotation) isAway(user string, d day) bool {
	covers := func(absence span) bool { return absence.user == user && absence.contains(d) }
	return user != "" && slices.ContainsFunc(r.away, covers)
}

// serves says whether someone is in a layer that has started, and has neither ended nor been replaced.
func (r rotation) serves(user string, d day) bool {
	return slices.ContainsFunc(r.layers, func(l layer) bool {
		return l.from <= d && d <= l.until && slices.Contains(l.users, user)
	})
}

// hasLeft says whether someone was in a layer that has been replaced, and is in no other on that day or later. A
// colleague who has only helped out or swapped has not left.
func (r rotation) hasLeft(user string, d day) bool {
	last, known := r.lastDays[user]
	return known && d > last
}

// mustHandOver is hasLeft, except that someone whose layer is replaced only today finishes the day.
func (r rotation) mustHandOver(holder string, d, today day) bool {
	return r.hasLeft(holder, d) && (d > today || r.hasLeft(holder, d-1))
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
