package schedule

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // The machine may have no zone files.

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The tables below spell a calendar as one letter a day, from today on, with a dot for nobody.
const today day = 20000

func parse(letters string) calendar {
	c := calendar{}
	for i, letter := range letters {
		if letter != '.' {
			c[today+day(i)] = string(letter)
		}
	}
	return c
}

func formatDays(c calendar, days int) string {
	var letters strings.Builder
	for d := today; d < today+day(days); d++ {
		letters.WriteString((c[d] + ".")[:1])
	}
	return letters.String()
}

func TestThePolicy(t *testing.T) {
	ab := func(edit func(*rotation)) rotation {
		r := rotation{layers: []layer{{span: span{from: today, to: never}, until: never, users: []string{"a", "b"}, shiftDays: 2}}, horizonDays: 6}
		edit(&r)
		r.users = slices.DeleteFunc(slices.Clone(r.base().users), func(user string) bool { return user == "" })
		return r
	}
	plain := ab(func(*rotation) {})
	for name, c := range map[string]struct {
		rotation                rotation
		gave, held, after, kept string
	}{
		"an empty schedule is filled":      {plain, "", "", "aabbaa", "......"},
		"a start in the past":              {ab(func(r *rotation) { r.layers[0].from -= 3 }), "", "", "baabba", "......"},
		"a start in the future":            {ab(func(r *rotation) { r.layers[0].from += 3 }), "", "", "...aab", "......"},
		"hand-filled days stay":            {plain, "", "x.x", "xaxbaa", "x.x..."},
		"a swap is kept":                   {plain, "aabbaa", "aaabba", "aaabba", "..a.b."},
		"a swap is reverted, but no today": {ab(func(r *rotation) { r.revertSwaps = true }), "aabbaa", "baabba", "babbaa", "b....."},
		"a new order leaves today alone":   {ab(func(r *rotation) { r.layers[0].users = []string{"b", "a"} }), "aabbaa", "aabbaa", "abaabb", "......"},
		"a swap outlives a new order":      {ab(func(r *rotation) { r.layers[0].users = []string{"b", "a"} }), "aabbaa", "aabxaa", "abaxbb", "...x.."},
		"a dropped user loses swaps too":   {ab(func(r *rotation) { r.layers[0].users = []string{"a"} }), "aabbaa", "abbbab", "aaaaaa", "......"},
		"a missing user's days pass on":    {ab(func(r *rotation) { r.layers[0].users = []string{"a", "", "c"} }), "", "", "aacccc", "......"},
		"with all missing nothing changes": {ab(func(r *rotation) { r.layers[0].users = []string{"", ""} }), "aabbaa", "aabbaa", "aabbaa", "......"},
		"a later start empties nothing":    {ab(func(r *rotation) { r.layers[0].from += 4 }), "aabbaa", "aabbaa", "aabbaa", "......"},
		"but relieves who has left":        {ab(func(r *rotation) { r.layers[0].from, r.layers[0].users = today+4, []string{"b"} }), "aabbaa", "aabbaa", "abbbbb", "......"},
		"an absence, today included":       {ab(func(r *rotation) { r.away = []span{{"a", today, today + 4}} }), "aabbaa", "aabbaa", "bbbbba", "......"},
		"an absence and swaps":             {ab(func(r *rotation) { r.away = []span{{"a", today + 1, today + 4}} }), "aabbaa", "axabaa", "axbbba", ".x...."},
		"with all away nothing moves":      {ab(func(r *rotation) { r.away = []span{{"a", 0, never}, {"b", 0, never}} }), "aabb", "aabb", "aabbaa", "......"},
		"an absence before the start":      {ab(func(r *rotation) { r.layers[0].from, r.away = today+4, []span{{"a", today, today}} }), "aabbaa", "aabbaa", "babbaa", "......"},
		"an override beats an absence":     {ab(func(r *rotation) { r.away, r.overrides = []span{{"a", 0, never}}, []span{{"a", today, today}} }), "", "", "abbbbb", "......"},
		"a shorter horizon clears our own": {ab(func(r *rotation) { r.horizonDays = 3 }), "aabbaa", "aabbxa", "aab.x.", "......"},
		"an override beats today and swaps, and a later one wins": {
			ab(func(r *rotation) { r.overrides = []span{{"c", today, today + 2}, {"d", today + 2, today + 3}} }),
			"aabbaa", "axbbaa", "ccddaa", "......",
		},
	} {
		held, past := parse(c.held), history{plan: parse(c.gave)}
		if c.gave != "" {
			past.users = []string{"a", "b"}
		}
		decided := decide(c.rotation, held, past, today)
		maps.Copy(held, decided.assign)
		for d := range decided.clear {
			delete(held, d)
		}
		if after, kept := formatDays(held, 6), formatDays(decided.kept, 6); after != c.after || kept != c.kept {
			t.Errorf("%s: got %s keeping %s, want %s keeping %s", name, after, kept, c.after, c.kept)
		}
	}
}

func TestDaysAreUTCAcrossClockChangesAndALeapDay(t *testing.T) {
	spec := v1alpha1.TerdutScheduleSpec{Users: []v1alpha1.Name{"a", "b", "c"}, StartDate: "2028-02-27", ShiftDays: 2}
	for _, zone := range []string{"UTC", "Europe/Stockholm", "America/Los_Angeles", "Pacific/Kiritimati", "Australia/Lord_Howe"} {
		location, err := time.LoadLocation(zone)
		if err != nil {
			t.Fatal(err)
		}
		for moment, want := range map[string]string{
			"2028-02-28T23:59:59Z": "a", "2028-02-29T00:00:00Z": "b", "2028-03-01T23:59:59Z": "b", "2028-03-02T00:00:00Z": "c",
			"2028-03-11T23:59:59Z": "a", "2028-03-12T00:00:00Z": "b", "2028-03-13T23:30:00Z": "b", // clocks change in America
			"2028-03-25T23:59:59Z": "b", "2028-03-26T01:30:00Z": "c", "2028-03-27T23:30:00Z": "c", // and in Europe
		} {
			now, _ := time.Parse(time.RFC3339, moment)
			d := dayOf(now.In(location))
			r, err := offlineRotation(spec, d)
			if got := r.choose(d).user; got != want || d.String() != moment[:10] || err != nil {
				t.Errorf("%s in %s: %q on %s, %v; want %q", moment, zone, got, d, err, want)
			}
		}
	}
}

func TestBadInputNamesItsField(t *testing.T) {
	for path, spoil := range map[string]func(*v1alpha1.TerdutScheduleSpec){
		"spec.users":               func(s *v1alpha1.TerdutScheduleSpec) { s.Users = nil },
		"spec.startDate":           func(s *v1alpha1.TerdutScheduleSpec) { s.StartDate = "2027-02-30" },
		"spec.shiftDays":           func(s *v1alpha1.TerdutScheduleSpec) { s.ShiftDays = -1 },
		"spec.horizonDays":         func(s *v1alpha1.TerdutScheduleSpec) { s.HorizonDays = 367 },
		"spec.overrides[0].from":   func(s *v1alpha1.TerdutScheduleSpec) { s.Overrides[0].From = "2027-01-13" },
		"spec.away[0].from":        func(s *v1alpha1.TerdutScheduleSpec) { s.Away = []v1alpha1.Absence{{Username: "a", To: "2027-01-12"}} },
		"spec.layers[0].users":     func(s *v1alpha1.TerdutScheduleSpec) { s.Layers[0].Users = nil },
		"spec.layers[0].from":      func(s *v1alpha1.TerdutScheduleSpec) { s.Layers[0].To = "2027-01-01" },
		"spec.layers[0].days[1]":   func(s *v1alpha1.TerdutScheduleSpec) { s.Layers[0].Days = []v1alpha1.Weekday{"SAT", "Su"} },
		"spec.layers[0].shiftDays": func(s *v1alpha1.TerdutScheduleSpec) { s.Layers[0].ShiftDays = new(int64(0)) },
		"spec.overrides[0].to":     func(s *v1alpha1.TerdutScheduleSpec) { s.Overrides[0].To = "soon" },
	} {
		spec := v1alpha1.TerdutScheduleSpec{
			Users: []v1alpha1.Name{"a"}, StartDate: "2027-01-04",
			Layers:    []v1alpha1.Layer{{From: "2027-02-01", Users: []v1alpha1.Name{"b"}}},
			Overrides: []v1alpha1.Override{{Username: "a", From: "2027-01-10", To: "2027-01-12"}},
		}
		spoil(&spec)
		if _, err := offlineRotation(spec, today); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
