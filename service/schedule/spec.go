package schedule

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// The schema's defaults.
const (
	DefaultShiftDays   = 7
	DefaultHorizonDays = 60
)

// never is the last day of a layer that has no end.
const never = day(math.MaxInt32)

// newRotation parses a spec. A user whom Terdut lacks becomes "".
func newRotation(spec v1alpha1.TerdutScheduleSpec, today day, spell people.Spelling) (rotation, error) {
	r := rotation{revertSwaps: spec.SwapPolicy == v1alpha1.SwapRevert}
	r.horizonDays = day(cmp.Or(spec.HorizonDays, DefaultHorizonDays))
	if err := checkDays("spec.horizonDays", r.horizonDays); err != nil {
		return r, err
	}
	var err error
	if r.layers, err = parseLayers(spec); err != nil {
		return r, err
	}
	setUntil(r.layers)
	for _, l := range r.layers {
		for i, username := range l.users {
			l.users[i] = spell(v1alpha1.Name(username))
		}
	}
	r.users, r.lastDays = whoStaysAndLeaves(r.layers, today)

	r.away, r.overrides = make([]span, len(spec.Away)), make([]span, len(spec.Overrides))
	for i, absence := range spec.Away {
		if r.away[i], err = parseSpan(indexed("spec.away", i), absence.From, absence.To); err != nil {
			return r, err
		}
		r.away[i].user = spell(absence.Username)
	}
	for i, override := range spec.Overrides {
		if r.overrides[i], err = parseSpan(indexed("spec.overrides", i), override.From, override.To); err != nil {
			return r, err
		}
		r.overrides[i].user = spell(override.Username)
	}
	return r, nil
}

// whoStaysAndLeaves gives the users who are in a layer that has days to come. It also gives the last day of each user
// who is in a replaced layer. Someone whose layer merely ends has helped out, and does not count as leaving.
func whoStaysAndLeaves(layers []layer, today day) (users []string, lastDays map[string]day) {
	lastDays = map[string]day{}
	replaced := map[string]bool{}
	for _, l := range layers {
		for _, user := range l.users {
			replaced[user] = replaced[user] || l.until < l.to
			if last, known := lastDays[user]; user != "" && (!known || last < l.until) {
				lastDays[user] = l.until
			}
		}
	}
	users = slices.Sorted(maps.Keys(lastDays))
	users = slices.DeleteFunc(users, func(user string) bool { return lastDays[user] < today })
	maps.DeleteFunc(lastDays, func(user string, _ day) bool { return !replaced[user] })
	return users, lastDays
}

// parseLayers gives the layers, highest first. A layer with days is higher than one without. Then the later start wins,
// and then the later place in the list. The spec's own users are the lowest. Usernames are as the spec spells them.
func parseLayers(spec v1alpha1.TerdutScheduleSpec) (layers []layer, err error) {
	base := layer{span: span{to: never}, field: "users", shiftDays: day(cmp.Or(spec.ShiftDays, DefaultShiftDays))}
	if base.from, err = parseDay(spec.StartDate); err != nil {
		return nil, converge.Invalid("spec.startDate", err)
	}
	if err := base.setUsers("spec", spec.Users); err != nil {
		return nil, err
	}
	for i, given := range slices.Backward(spec.Layers) {
		l := layer{field: indexed("layers", i), countOwnDays: given.CountOwnDays}
		l.shiftDays = day(ptr.Deref(given.ShiftDays, int64(base.shiftDays)))
		path := "spec." + l.field
		if l.span, err = parseSpan(path, given.From, cmp.Or(given.To, given.From)); err != nil {
			return nil, err
		}
		if given.To == "" {
			l.to = never
		}
		for j, name := range given.Days {
			weekday, err := name.Parse()
			if err != nil {
				return nil, converge.Invalid(fmt.Sprintf("%s.days[%d]", path, j), err)
			}
			l.weekdays = append(l.weekdays, weekday)
		}
		if err := l.setUsers(path, given.Users); err != nil {
			return nil, err
		}
		layers = append(layers, l)
	}
	slices.SortStableFunc(layers, func(a, b layer) int {
		withDaysFirst := min(1, len(b.weekdays)) - min(1, len(a.weekdays))
		return cmp.Or(withDaysFirst, cmp.Compare(b.from, a.from))
	})
	return append(layers, base), nil
}

func (l *layer) setUsers(path string, usernames []v1alpha1.Name) error {
	if len(usernames) == 0 {
		return converge.Invalid(path+".users", errors.New("needs someone to be on call"))
	}
	for _, username := range usernames {
		l.users = append(l.users, username.String())
	}
	return checkDays(path+".shiftDays", l.shiftDays)
}

func checkDays(path string, days day) error {
	if days < 1 || days > inventory.ScheduleDays {
		return converge.Invalid(path, fmt.Errorf("must be from 1 to %d", inventory.ScheduleDays))
	}
	return nil
}

func parseSpan(path string, from, to v1alpha1.Date) (s span, err error) {
	if s.from, err = parseDay(from); err != nil {
		return s, converge.Invalid(path+".from", err)
	}
	if s.to, err = parseDay(to); err != nil {
		return s, converge.Invalid(path+".to", err)
	}
	if s.from > s.to {
		return s, converge.Invalid(path+".from", fmt.Errorf("%s is after to, %s", s.from, s.to))
	}
	return s, nil
}

// rotationDigest changes with the fields whose edit deals out all days anew. It is stored, so its format must stay.
func rotationDigest(spec v1alpha1.TerdutScheduleSpec) string {
	start, _ := parseDay(spec.StartDate) // newRotation has checked it.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d", spec.Users, start))
	return fmt.Sprintf("%d-%.8x", cmp.Or(spec.ShiftDays, DefaultShiftDays), sum)
}
