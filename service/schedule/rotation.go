package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// rotation is a spec whose dates are parsed and whose users are looked up.
type rotation struct {
	users       []string // in turn; "" for one whom the server lacks
	start       day
	shiftDays   day
	horizonDays day
	overrides   []override // only those whose user exists
	revertSwaps bool
}

type override struct {
	user     string
	from, to day
}

// newRotation takes a lookup that gives a username as Terdut spells it, or "" for a missing user.
func newRotation(spec v1alpha1.TerdutScheduleSpec, today day, lookUp func(v1alpha1.Name) string) (rotation, error) {
	r := rotation{
		shiftDays:   day(cmp.Or(spec.ShiftDays, 7)),
		horizonDays: day(cmp.Or(spec.HorizonDays, 60)),
		revertSwaps: spec.SwapPolicy == v1alpha1.SwapRevert,
	}
	var err error
	switch r.start, err = parseDay(spec.StartDate); {
	case err != nil:
		return r, service.Invalid("spec.startDate", err)
	case len(spec.Users) == 0:
		return r, service.Invalid("spec.users", errors.New("needs someone to be on call"))
	case r.shiftDays < 1:
		return r, service.Invalid("spec.shiftDays", errors.New("must be at least 1"))
	case r.horizonDays < 1 || r.horizonDays > inventory.ScheduleDays:
		return r, service.Invalid("spec.horizonDays", fmt.Errorf("must be from 1 to %d", inventory.ScheduleDays))
	}
	for _, username := range spec.Users {
		r.users = append(r.users, lookUp(username))
	}

	for i, given := range spec.Overrides {
		o, err := parseOverride(fmt.Sprintf("spec.overrides[%d]", i), given)
		if err != nil {
			return r, err
		}
		if o.to < today {
			continue // The override is over, so it does not matter whether its user still exists.
		}
		if o.user = lookUp(given.Username); o.user != "" {
			r.overrides = append(r.overrides, o)
		}
	}
	return r, nil
}

func parseOverride(path string, given v1alpha1.Override) (o override, err error) {
	if o.from, err = parseDay(given.From); err != nil {
		return o, service.Invalid(path+".from", err)
	}
	if o.to, err = parseDay(given.To); err != nil {
		return o, service.Invalid(path+".to", err)
	}
	if o.from > o.to {
		return o, service.Invalid(path+".from", fmt.Errorf("%s is after to, %s", o.from, o.to))
	}
	return o, nil
}

// holder gives the person whom the spec puts on a day, or "", and whether an override does so.
// A missing user's turn goes to the next person, so that nobody else's days move.
func (r rotation) holder(d day) (user string, overridden bool) {
	for _, o := range slices.Backward(r.overrides) {
		if o.from <= d && d <= o.to {
			return o.user, true
		}
	}
	user, _ = r.turn(d)
	return user, false
}

// turn gives the user whom the rotation puts on a day, ignoring overrides, and whether they replace a missing user.
func (r rotation) turn(d day) (user string, substitute bool) {
	if d < r.start {
		return "", false
	}
	turn := int((d - r.start) / r.shiftDays)
	for i := range r.users {
		if user := r.users[(turn+i)%len(r.users)]; user != "" {
			return user, i > 0
		}
	}
	return "", false
}

// present gives the people in the rotation whom the server has, each once.
func (r rotation) present() []string {
	users := slices.Compact(slices.Sorted(slices.Values(r.users)))
	return slices.DeleteFunc(users, func(user string) bool { return user == "" })
}
