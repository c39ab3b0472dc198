package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

func names(letters string) (usernames []v1alpha1.Name) {
	for _, letter := range letters {
		usernames = append(usernames, v1alpha1.Name(letter))
	}
	return usernames
}

var workdays = []v1alpha1.Weekday{"Mon", "Tue", "Wed", "Thu", "Fri"}

func TestWhichLayerDecides(t *testing.T) {
	type layers = []v1alpha1.Layer
	monday, weekend := time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC), []v1alpha1.Weekday{"Sat", "sunday"}
	for name, c := range map[string]struct {
		layers     layers
		away, want string
	}{
		"none":                        {nil, "", "aaaaaaabbbbbbb"},
		"turns count from its own":    {layers{{From: "2027-02-04", Users: names("xy")}}, "", "aaaxxxxxxxyyyy"},
		"it ends, with own shifts":    {layers{{From: "2027-02-02", To: "2027-02-04", Users: names("xy"), ShiftDays: new(int64(1))}}, "", "axyxaaabbbbbbb"},
		"days beat a later from":      {layers{{From: "2027-01-02", Days: weekend, Users: names("xy")}, {From: "2027-02-03", Users: names("z")}}, "", "aazzzyyzzzzzxx"},
		"the later from wins":         {layers{{From: "2027-02-05", Users: names("x")}, {From: "2027-02-03", Users: names("y")}}, "", "aayyxxxxxxxxxx"},
		"the later entry wins":        {layers{{From: "2027-02-03", Users: names("x")}, {From: "2027-02-03", Users: names("y")}}, "", "aayyyyyyyyyyyy"},
		"the users are the lowest":    {layers{{From: "2020-01-01", Users: names("x")}}, "", "xxxxxxxxxxxxxx"},
		"the next who is not away":    {layers{{From: "2027-02-01", Users: names("xyz")}}, "XY", "zzzzzzzzzzzzzz"},
		"then the layer below":        {layers{{From: "2027-02-01", Days: weekend, Users: names("x")}}, "xb", "aaaaaaaaaaaaaa"},
		"a replaced one gives nobody": {layers{{From: "2027-02-03", Users: names("x")}}, "x", "aaxxxxxxxxxxxx"},
		"but who is still in another": {layers{{From: "2027-02-03", Users: names("x")}, {From: "2027-02-03", Days: weekend, Users: names("b")}}, "x", "aabbbbbbbbbbbb"},
		"calendar days are counted":   {layers{{From: "2027-02-03", Days: workdays, Users: names("tuvwxyz"), ShiftDays: new(int64(1))}}, "", "aatuvaayztuvbb"},
		"or only its own":             {layers{{From: "2027-02-03", Days: workdays, Users: names("tuvwxyz"), ShiftDays: new(int64(1)), CountOwnDays: true}}, "", "aatuvaawxyztbb"},
		"then nothing moves":          {layers{{From: "2027-02-01", Days: weekend, Users: names("x")}}, "xab", "aaaaaxxbbbbbxx"},
	} {
		spec := v1alpha1.TerdutScheduleSpec{Users: names("ab"), StartDate: "2027-02-01", Layers: c.layers}
		for _, username := range names(c.away) {
			spec.Away = append(spec.Away, v1alpha1.Absence{Username: username, From: "2027-02-01", To: "2027-02-14"})
		}
		duty, err := Preview(spec, nil, monday)
		servicetest.Equal(t, name, err, nil)
		var got strings.Builder
		for i := range 14 {
			got.WriteString(duty(monday.AddDate(0, 0, i)).Username)
		}
		servicetest.Equal(t, name, got.String(), c.want)
	}
}

func TestOnlyALayerWithDaysToComeNeedsItsUsers(t *testing.T) {
	f := newFixture(t, "left")
	spec := &f.Object.Spec
	spec.Layers = []v1alpha1.Layer{
		{From: f.date(-9), To: f.date(-1), Days: []v1alpha1.Weekday{"Mon"}, Users: []v1alpha1.Name{"gone"}},
		{From: f.date(-9), Users: []v1alpha1.Name{"grace"}},
		{From: f.date(-1), Users: []v1alpha1.Name{"ada"}},
	}
	f.Ensure(applied, post)
	servicetest.Equal(t, "who cannot be deleted", f.Object.Status.LastApplied.Users, []string{"ada"})

	spec.Layers[1].To, spec.Layers[2].To = f.date(500), f.date(400)
	f.Ensure(v1alpha1.ReasonMissingUsers)
	servicetest.Says(t, f.Message, "[left]")
	servicetest.Equal(t, "who cannot be deleted", f.Object.Status.LastApplied.Users, []string{"ada", "grace"})
}

func TestTodayComesBackAfterAnAbsenceAndADayWithAllAwayIsNamed(t *testing.T) {
	f := newFixture(t, "ada", "grace")
	f.Ensure(applied, post, post)
	f.Object.Spec.Away = []v1alpha1.Absence{{Username: "ada", From: f.date(0), To: f.date(4)}, {Username: "grace", From: f.date(4), To: f.date(4)}}
	f.Ensure(applied, post)
	f.expectDays("ggggaa")
	servicetest.Says(t, f.Result.Active.Message, "ada is away on "+string(f.date(4)))

	f.Object.Spec.Away = nil
	f.Ensure(applied, post)
	f.expectDays("aaggaa")
	servicetest.Equal(t, "Active", f.Result.Active.Reason, v1alpha1.ReasonActive)
}

func TestOnlyAnEditOfTheRotationItselfWarnsOfMovedShifts(t *testing.T) {
	f := newFixture(t, "ada", "grace")
	warning := func() string {
		_, after, _ := strings.Cut(strings.Join(f.Events, "\n"), "ShiftsMoved: ")
		return after
	}
	f.Ensure(applied, post, post)
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(4), Users: []v1alpha1.Name{"linus"}}}
	f.Ensure(applied, post)
	servicetest.Equal(t, "for a new layer", warning(), "")
	f.Object.Spec.Layers = nil
	f.Ensure(applied, post)
	servicetest.Equal(t, "for a removed layer", warning(), "")

	f.Object.Spec.Users = append(f.Object.Spec.Users, "linus")
	f.Ensure(applied, post)
	servicetest.Says(t, warning(), "2 day(s) to other people, the first on "+string(f.date(4)))
	f.Ensure(applied)
	servicetest.Equal(t, "afterwards", warning(), "")
}

func TestASubstituteKeepsTodayThroughOtherEditsAndADayWhenAllAreAway(t *testing.T) {
	f := newFixture(t, "ada", "grace", "linus")
	away := func(username v1alpha1.Name) {
		f.Object.Spec.Away = append(f.Object.Spec.Away, v1alpha1.Absence{Username: username, From: f.date(0), To: f.date(1)})
	}
	away("ada")
	f.Ensure(applied, post, post)
	f.Object.Spec.Users = []v1alpha1.Name{"ada", "linus", "grace"}
	f.Ensure(applied, post, post)
	f.expectDays("glllgg")
	away("grace")
	away("linus")
	f.Ensure(applied)
}

func TestALayerWarnsOfNewShiftDays(t *testing.T) {
	f := newFixture(t, "linus")
	f.Object.Spec.Layers = []v1alpha1.Layer{{From: f.date(0), Users: []v1alpha1.Name{"ada", "grace"}}}
	f.Ensure(applied, post, post)
	f.Object.Spec.ShiftDays = 6
	f.Ensure(applied, post)
	servicetest.Says(t, fmt.Sprint(f.Events), "ShiftsMoved")
}

func TestTheStatusSaysWhyTodaysHolderMayNotAnswer(t *testing.T) {
	f := newFixture(t, "linus")
	spec, status := &f.Object.Spec, &f.Object.Status
	spec.Layers = []v1alpha1.Layer{{From: f.date(-9), Users: []v1alpha1.Name{"ada"}}}
	f.Ensure(applied, post)
	servicetest.Equal(t, "at first", status.OnCallDoubt, "")

	spec.Overrides = []v1alpha1.Override{{Username: "linus", From: f.date(0), To: f.date(0)}}
	f.Ensure(applied, post)
	servicetest.Equal(t, "for someone in a replaced layer", status.OnCallDoubt, "has left")

	spec.Overrides[0].Username = "ada"
	spec.Away = []v1alpha1.Absence{v1alpha1.Absence(spec.Overrides[0])}
	f.Ensure(applied, post)
	servicetest.Equal(t, "for someone who is away", status.OnCallDoubt, "is away")
}

func TestWhoNeverGetsATurn(t *testing.T) {
	type layers = []v1alpha1.Layer
	daily := func(from v1alpha1.Date, users string, own bool) v1alpha1.Layer {
		return v1alpha1.Layer{From: from, Days: workdays, Users: names(users), CountOwnDays: own}
	}
	weekend := v1alpha1.Layer{From: "2027-03-06", Days: []v1alpha1.Weekday{"Sat", "Sun"}, Users: names("x")}
	oneWeekend := weekend
	oneWeekend.To = "2027-03-07"
	for name, c := range map[string]struct {
		users  string
		layers layers
		want   string
	}{
		"seven on five days":        {"x", layers{daily("2027-02-01", "abcdefg", false)}, "spec.layers[0] never gives a turn to f, g"},
		"six on five days":          {"x", layers{daily("2027-02-01", "abcdef", false)}, ""},
		"one who stands twice":      {"x", layers{daily("2027-02-01", "abcdeag", false)}, "spec.layers[0] never gives a turn to g"},
		"counting its own days":     {"x", layers{daily("2027-02-01", "abcdefg", true)}, ""},
		"a layer that is replaced":  {"x", layers{daily("2027-01-04", "abcdefg", false), daily("2027-02-01", "abcdefg", true)}, ""},
		"under a layer of weekends": {"abcdefg", layers{weekend}, "spec.users never gives a turn to f, g"},
		"under one weekend":         {"abcdefg", layers{oneWeekend}, ""},
	} {
		spec := v1alpha1.TerdutScheduleSpec{Users: names(c.users), StartDate: "2027-02-01", ShiftDays: 1, Layers: c.layers}
		got := ""
		if missed := MissedTurns(spec, time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)); len(missed) > 0 {
			got, _, _ = strings.Cut(missed[0].Message, ":")
		}
		servicetest.Equal(t, name, got, c.want)
	}
}

func TestActiveAndAWarningNameWhoNeverGetsATurn(t *testing.T) {
	f := newFixture(t, "ada")
	f.Object.Generation = 1
	f.Object.Spec.Layers = []v1alpha1.Layer{{
		From: "2100-01-04", Days: workdays, ShiftDays: new(int64(1)), Users: []v1alpha1.Name{"ada", "ada", "ada", "ada", "ada", "grace", "linus"},
	}}
	f.Ensure(applied, post)
	servicetest.Equal(t, "Active", f.Result.Active.Reason, v1alpha1.ReasonActive)
	servicetest.Says(t, f.Result.Active.Message, "never gives a turn to grace, linus")
	servicetest.Says(t, fmt.Sprint(f.Events), "MissedTurns: spec.layers[0] never gives a turn to grace, linus")
}
