package schedule

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func anySpec(random *rand.Rand) v1alpha1.TerdutScheduleSpec {
	date := func(ahead int) v1alpha1.Date { return v1alpha1.Date((today + day(ahead)).String()) }
	some := func() (users []v1alpha1.Name) {
		for range 1 + random.IntN(3) {
			users = append(users, names("abcde?")[random.IntN(6)]) // Terdut lacks "?".
		}
		return users
	}
	spec := v1alpha1.TerdutScheduleSpec{Users: some(), StartDate: date(random.IntN(40) - 35), ShiftDays: 1 + random.Int64N(7), HorizonDays: 21}
	if random.IntN(4) == 0 {
		spec.SwapPolicy = v1alpha1.SwapRevert
	}
	for range random.IntN(4) {
		from := random.IntN(40) - 20
		spec.Layers = append(spec.Layers, v1alpha1.Layer{
			From: date(from), To: []v1alpha1.Date{"", date(from + random.IntN(20))}[random.IntN(2)],
			Days: [][]v1alpha1.Weekday{nil, nil, workdays, {"Sat", "Sun"}}[random.IntN(4)], Users: some(),
		})
	}
	for i := range random.IntN(6) {
		from := random.IntN(25) - 5
		entry := v1alpha1.Override{Username: some()[0], From: date(from), To: date(from + random.IntN(8))}
		if i == 2 {
			spec.Overrides = append(spec.Overrides, entry)
		} else {
			spec.Away = append(spec.Away, v1alpha1.Absence(entry))
		}
	}
	return spec
}

func carryOut(decided decision, before calendar) calendar {
	after := maps.Clone(before)
	maps.Copy(after, decided.assign)
	maps.DeleteFunc(after, func(d day, _ string) bool { return decided.clear[d] != "" })
	return after
}

// The release runs a schedule with swaps. Then, that day or the next, either the release or the present policy goes on.
func TestAnUpgradeMovesOnlyTheDaysOfThoseWhoAreOnlyInReplacedLayers(t *testing.T) {
	moved := 0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		spec, now := anySpec(random), today+day(seed%2)
		rotationOn := func(d day) rotation {
			r, err := newRotation(spec, d, func(name v1alpha1.Name, _ bool) string { return map[bool]string{true: string(name)}[name != "?"] })
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		old, held, past := asReleased(rotationOn(today), today), calendar{}, history{}
		for _, swaps := range []int{0, 4} {
			for range swaps {
				held[today+day(random.IntN(25))] = string(names("abcdez")[random.IntN(6)])
			}
			decided := old.decide(held, past, today)
			held, past = carryOut(decided, held), history{users: old.users, gave: decided.plan, provisional: decided.provisionalDay == now.String()}
		}

		r := rotationOn(now)
		want, got := carryOut(asReleased(r, now).decide(held, past, now), held), carryOut(decide(r, held, past, now), held)
		for d := now; d < now+30; d++ {
			if got[d] == want[d] {
				continue
			}
			moved++
			if !onlyInReplacedLayers(r, want[d], d) {
				t.Fatalf("seed %d: %s goes to %q instead of %q, from %q; today is %s\n%+v", seed, d, got[d], want[d], held[d], now, spec)
			}
		}
	}
	if moved == 0 {
		t.Error("no schedule had a replaced layer")
	}
}

// onlyInReplacedLayers goes by the release's own idea of which layers have days to come.
func onlyInReplacedLayers(r rotation, user string, d day) (named bool) {
	live := liveLayers(r.layers, d)
	for i, l := range r.layers {
		if user != "" && slices.Contains(l.users, user) {
			if live[i] && l.from <= d {
				return false
			}
			named = named || !live[i]
		}
	}
	return named
}
