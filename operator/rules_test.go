package operator

import (
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestWhoOwnsAClaim(t *testing.T) {
	monday := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	ranked := []claimant{
		{key: "holder", holds: true, created: monday.AddDate(0, 0, 3)},
		{key: "granted", granted: true, created: monday.AddDate(0, 0, 2)},
		{key: "oldest", created: monday},
		{key: "as old, but first by name", created: monday.AddDate(0, 0, 1)},
		{key: "last", created: monday.AddDate(0, 0, 1)},
	}
	for i, want := range ranked {
		for _, other := range ranked[i+1:] {
			if owner([]claimant{want, other}) != want || owner([]claimant{other, want}) != want {
				t.Errorf("%q does not beat %q", want.key, other.key)
			}
		}
	}
}

func TestADefaultNameAndItsSpellingMeetInTheIndex(t *testing.T) {
	if claimTopic("monitoring/prometheus") != claimTopic("prod-eu/monitoring/prometheus") {
		t.Error("a name that spells out the cluster would miss its rival")
	}
	if claimTopic("monitoring/prometheus") == claimTopic("payments/prometheus") {
		t.Error("every namespace's switch of one name would be compared with all the others")
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"payments", "payments", true}, {"payments", "payments-eu", false}, {"payments", "Payments", false},
		{"pay-*", "pay-", true}, {"pay-*", "pay-a/b", true}, {"pay-*", "repay-x", false},
		{"*", "", true}, {"*-eu", "pay-eu", true}, {"a*b*c", "a-c-b-c", true}, {"a*b*c", "a-c-b", false},
		{"ab*ba", "aba", false}, {"[a-z]", "a", false}, {"[a-z]", "[a-z]", true}, {"pa?", "pay", false},
	} {
		if matches(c.pattern, c.name) != c.want {
			t.Errorf("%q on %q: want %t", c.pattern, c.name, c.want)
		}
	}
}

func TestWhatABindingAllows(t *testing.T) {
	type bindings = []v1alpha1.TerdutServerBindingSpec
	byName, byID := bindings{{TeamNames: []v1alpha1.Name{"pay-*"}}}, bindings{{TeamIDs: []int64{7}}}
	for name, c := range map[string]struct {
		bindings bindings
		grant    grant
		want     bool
	}{
		"no binding":                   {nil, grant{teamNames: []string{"pay-eu"}}, false},
		"unrestricted, the whole":      {bindings{{}}, grant{}, true},
		"restricted, the whole":        {bindings{{TeamNames: []v1alpha1.Name{"*"}}}, grant{}, false},
		"an empty list allows nothing": {bindings{{TeamNames: []v1alpha1.Name{}}}, grant{teamNames: []string{"pay-eu"}}, false},
		"a name":                       {byName, grant{teamNames: []string{"pay-eu"}}, true},
		"a rename from outside":        {byName, grant{teamNames: []string{"pay-eu", "search"}}, false},
		"an id, by names":              {byName, grant{teamID: 7}, false},
		"an id":                        {byID, grant{teamID: 7}, true},
		"another id":                   {byID, grant{teamID: 8}, false},
		"a name, by ids":               {byID, grant{teamNames: []string{"7"}}, false},
	} {
		if lacking := c.grant.lacking(c.bindings); (lacking == "") != c.want {
			t.Errorf("%s: lacking %q", name, lacking)
		}
	}
}

func TestTeamsSpreadEvenlyOverTheInterval(t *testing.T) {
	p := pace{epoch: time.Now(), interval: time.Minute}
	now := p.epoch.Add(time.Hour)
	perSecond := map[time.Duration]int{}
	for team := range int64(120) {
		check := p.check(now, "default", team)
		age := now.Sub(check)
		if age < 0 || age >= p.interval || !p.check(check.Add(p.interval), "default", team).Equal(check.Add(p.interval)) {
			t.Fatalf("team %d fell due %s ago, or does not again an interval later", team, age)
		}
		if perSecond[age/time.Second]++; perSecond[age/time.Second] > 4 {
			t.Fatalf("more than 4 of 120 teams fall in one second of 60")
		}
	}
}

func TestDaysLeftKeepFallingWithoutTheOperator(t *testing.T) {
	schedule := &v1alpha1.TerdutSchedule{Status: v1alpha1.TerdutScheduleStatus{FilledUntil: "2027-01-10"}}
	for moment, want := range map[string]float64{"2027-01-04T23:59:59Z": 7, "2027-01-10T00:00:00Z": 1, "2027-01-11T00:00:00Z": 0, "2027-03-01T00:00:00Z": 0} {
		now, _ := time.Parse(time.RFC3339, moment)
		if got := daysLeft(schedule, now); got != want {
			t.Errorf("at %s: %v days, want %v", moment, got, want)
		}
	}
}
