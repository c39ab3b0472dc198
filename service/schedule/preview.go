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
		switch chosen := r.choose(d); {
		case plan[d] != "" && plan[d] != chosen.user:
			return Duty{plan[d], "kept from before the edit"}
		case chosen.absent != "":
			return Duty{chosen.user, chosen.field + ", as " + chosen.absent + " is away"}
		case r.isAway(chosen.user, d) && !chosen.overridden:
			return Duty{chosen.user, chosen.field + ", though away, as everyone is"}
		default:
			return Duty{chosen.user, chosen.field}
		}
	}, nil
}

// offlineRotation takes names that differ only in letter case for one person, as the operator does
// unless Terdut has both.
func offlineRotation(spec v1alpha1.TerdutScheduleSpec, today day) (rotation, error) {
	var known []string
	return newRotation(spec, today, func(username v1alpha1.Name, _ bool) string {
		if meant := inventory.Meant(username.String(), known); meant != "" {
			return meant
		}
		known = append(known, username.String())
		return username.String()
	})
}
