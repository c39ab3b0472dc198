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

const never = day(math.MaxInt32)

// newRotation parses a spec. A user whom Terdut lacks becomes "".
func newRotation(spec v1alpha1.TerdutScheduleSpec, today day, spell people.Spelling) (rotation, error) {
	r := rotation{horizonDays: day(cmp.Or(spec.HorizonDays, DefaultHorizonDays)), revertSwaps: spec.SwapPolicy == v1alpha1.SwapRevert}
	if err := checkDays("spec.horizonDays", r.horizonDays); err != nil {
		return r, err
	}
	var err error
	if r.layers, err = parseLayers(spec); err != nil {
		return r, err
	}
	setUntil(r.layers)
	r.lastDays = map[string]day{}
	replaced := map[string]bool{}
	for _, l := range r.layers {
		for i, username := range l.users {
			user := spell(v1alpha1.Name(username))
			l.users[i] = user
			replaced[user] = replaced[user] || l.until < l.to
			if last, known := r.lastDays[user]; user != "" && (!known || last < l.until) {
				r.lastDays[user] = l.until
			}
		}
	}
	r.users = slices.DeleteFunc(slices.Sorted(maps.Keys(r.lastDays)), func(user string) bool { return r.hasLeft(user, today) })
	maps.DeleteFunc(r.lastDays, func(user string, _ day) bool { return !replaced[user] })

	parse := func(list *[]span, field string, given v1alpha1.Override) {
		s, invalid := parseSpan(fmt.Sprintf("spec.%s[%d]", field, len(*list)), given.From, given.To)
		s.user = spell(given.Username)
		*list, err = append(*list, s), cmp.Or(err, invalid)
	}
	for _, absence := range spec.Away {
		parse(&r.away, "away", v1alpha1.Override(absence))
	}
	for _, override := range spec.Overrides {
		parse(&r.overrides, "overrides", override)
	}
	return r, err
}

// parseLayers gives the layers in order of precedence, with their users as the spec spells them.
func parseLayers(spec v1alpha1.TerdutScheduleSpec) (layers []layer, err error) {
	base := layer{span: span{to: never}, field: "users", shiftDays: day(cmp.Or(spec.ShiftDays, DefaultShiftDays))}
	if base.from, err = parseDay(spec.StartDate); err != nil {
		return nil, converge.Invalid("spec.startDate", err)
	}
	if err := base.setUsers("spec", spec.Users); err != nil {
		return nil, err
	}
	for i, given := range slices.Backward(spec.Layers) {
		l := layer{field: indexed("layers", i), shiftDays: day(ptr.Deref(given.ShiftDays, int64(base.shiftDays))), countOwnDays: given.CountOwnDays}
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
		return cmp.Or(min(1, len(b.weekdays))-min(1, len(a.weekdays)), cmp.Compare(b.from, a.from))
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

// rotationDigest covers the fields whose edit deals out all days anew. It starts with shiftDays.
func rotationDigest(spec v1alpha1.TerdutScheduleSpec) string {
	start, _ := parseDay(spec.StartDate) // newRotation has checked it.
	return fmt.Sprintf("%d-%.8x", cmp.Or(spec.ShiftDays, DefaultShiftDays), sha256.Sum256(fmt.Appendf(nil, "%q %d", spec.Users, start)))
}
