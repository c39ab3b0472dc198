package schedule

import (
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Duty is who is on call on one day, and why.
type Duty struct {
	// Username is "" for nobody.
	Username string
	// DecidedBy is the part of the spec that names the person, such as layers[0], and any absence behind that.
	DecidedBy string
	// Doubt says why the person may not answer, if there is a reason.
	Doubt string
}

// Preview says who would be on call, going by the spec alone: every user exists, and nobody has
// swapped. If earlier is not nil, the spec is an edit of it that is applied now. That matters,
// since an edit leaves some days with their holders.
func Preview(spec v1alpha1.TerdutScheduleSpec, earlier *v1alpha1.TerdutScheduleSpec, now time.Time) (func(date time.Time) Duty, error) {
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
		plan = decide(r, applied.plan, history{users: old.users, gave: applied.plan, provisional: applied.provisionalDay != ""}, today).plan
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
		switch {
		case d < today:
		case r.hasLeft(duty.Username, d):
			duty.Doubt = "is only in a layer that has been replaced"
		case r.isAway(duty.Username, d) && chosen.overridden:
			duty.Doubt = doubtAway
		case r.isAway(duty.Username, d):
			duty.Doubt = "is away, as everyone is"
		}
		return duty
	}, nil
}

// Doubts gives a function that says why someone may not answer today: "is away", "has left", or "" for no reason. Spell
// gives a name of the spec as Terdut has it. A spec that is empty or invalid gives no reasons.
func Doubts(spec v1alpha1.TerdutScheduleSpec, now time.Time, spell func(v1alpha1.Name) string) func(username string) string {
	r, err := newRotation(spec, dayOf(now), func(username v1alpha1.Name, _ bool) string { return spell(username) })
	if err != nil {
		r = rotation{}
	}
	return func(username string) string { return r.doubt(username, dayOf(now)) }
}

// MissedTurns has a sentence for each layer with days to come that names whoever never gets a turn in it. It has none for
// a spec that is invalid, which Preview reports.
func MissedTurns(spec v1alpha1.TerdutScheduleSpec, now time.Time) []string {
	r, err := offlineRotation(spec, dayOf(now))
	if err != nil {
		return nil
	}
	return r.missedTurns(dayOf(now))
}

// offlineRotation takes names that differ only in letter case for one person, as the operator does
// unless Terdut has both.
func offlineRotation(spec v1alpha1.TerdutScheduleSpec, today day) (rotation, error) {
	var known []string
	return newRotation(spec, today, func(username v1alpha1.Name, _ bool) string {
		if match := inventory.MatchUsername(username.String(), known); match != "" {
			return match
		}
		known = append(known, username.String())
		return username.String()
	})
}
