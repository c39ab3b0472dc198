package schedule

import (
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Duty is who is on call on one day, and why.
type Duty struct {
	// Username is "" for nobody.
	Username string
	// DecidedBy is the part of the spec that names the person, such as layers[0], and any absence behind that.
	DecidedBy string
	// Unavailability says why the person may not answer, as in "is away, as everyone is". It is "" if they should.
	Unavailability string
	// ShiftDays is the length of a shift in the layer that decides the day, and Turns the number of its users.
	ShiftDays, Turns int
}

// Preview says who would be on call if every user existed and nobody had swapped. If earlier is not nil, the spec is
// taken for an edit of it that is applied now. An edit leaves some days with their holders, such as today.
func Preview(
	spec v1alpha1.TerdutScheduleSpec, earlier *v1alpha1.TerdutScheduleSpec, now time.Time,
) (func(date time.Time) Duty, error) {
	today := dayOf(now)
	r, err := offlineRotation(spec, today)
	if err != nil {
		return nil, err
	}
	var plan calendar
	if earlier != nil {
		old, err := offlineRotation(*earlier, today)
		if err != nil {
			return nil, err
		}
		applied := decide(old, nil, history{}, today)
		past := history{users: old.users, plan: applied.plan, provisional: applied.provisionalDay != ""}
		plan = decide(r, applied.plan, past, today).plan
	}
	return func(date time.Time) Duty {
		d := dayOf(date)
		chosen := r.choose(d)
		duty := Duty{Username: chosen.user, DecidedBy: chosen.field}
		if plan[d] != "" && plan[d] != chosen.user {
			duty = Duty{Username: plan[d], DecidedBy: "kept from before the edit"}
		} else if chosen.absent != "" {
			duty.DecidedBy += ", as " + chosen.absent + " is away"
		}
		l := r.layerOf(chosen)
		duty.ShiftDays, duty.Turns = int(l.shiftDays), len(l.users)
		switch {
		case d < today:
		case r.hasLeft(duty.Username, d):
			duty.Unavailability = "is only in a layer that has been replaced"
		case r.isAway(duty.Username, d) && chosen.overridden:
			duty.Unavailability = string(people.Away)
		case r.isAway(duty.Username, d):
			duty.Unavailability = "is away, as everyone is"
		}
		return duty
	}, nil
}

// Availability says who is away or has left, according to a spec. In an empty or invalid spec, nobody is.
func Availability(spec v1alpha1.TerdutScheduleSpec, now time.Time, spell people.Spelling) people.Availability {
	r, err := newRotation(spec, dayOf(now), spell)
	if err != nil {
		return people.Everyone
	}
	return func(username string, date time.Time) people.Unavailability {
		return r.unavailability(username, dayOf(date))
	}
}

// MissedTurns finds the layers with days to come in which someone never gets a turn. An invalid spec has none.
func MissedTurns(spec v1alpha1.TerdutScheduleSpec, now time.Time) []MissedTurn {
	r, err := offlineRotation(spec, dayOf(now))
	if err != nil {
		return nil
	}
	return r.missedTurns(dayOf(now))
}

// offlineRotation parses a spec without asking Terdut. Names that differ only in letter case are one person, as they
// are to the operator unless Terdut has both.
func offlineRotation(spec v1alpha1.TerdutScheduleSpec, today day) (rotation, error) {
	var known []string
	return newRotation(spec, today, func(username v1alpha1.Name) string {
		if match := inventory.MatchUsername(username.String(), known); match != "" {
			return match
		}
		known = append(known, username.String())
		return username.String()
	})
}
