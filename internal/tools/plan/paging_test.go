package plan

import (
	"strings"
	"testing"
)

func TestATeamPagesWhomItsActiveConditionSays(t *testing.T) {
	base := sample(t)
	const horizon = "horizonDays: 21"
	for name, c := range map[string]struct {
		files          repository
		verdict, cause string
	}{
		"only a server-wide schedule": {
			base.without("TerdutSchedule").with("TerdutSchedule",
				"metadata: {name: all, namespace: search}\nspec: {serverRef: {}, users: [linus], startDate: 2027-02-01}"),
			"may page nobody", "only the server-wide schedule has someone, linus,",
		},
		"the only person is away": {
			base.edited(t, "[linus, noa]", "[linus]", horizon, horizon+"\n  away: [{username: Linus, from: 2027-02-01, to: 2027-02-02}]"),
			"pages nobody who can answer", "linus is away",
		},
	} {
		t.Run(name, func(t *testing.T) {
			alone := planOf(t, c.files, "").Text()
			if !strings.Contains(alone, "team search "+c.verdict+": "+c.cause) || strings.Contains(alone, "pages linus") {
				t.Errorf("without old files:\n%s", alone)
			}
			edit := planOf(t, c.files, base).Text()
			if !strings.Contains(edit, "team search could be paged, and "+c.verdict+" from ") {
				t.Errorf("as an edit:\n%s", edit)
			}
		})
	}
}

func TestALeadsHolidayIsInThePlan(t *testing.T) {
	old := sample(t).with("TerdutEscalationRule", "metadata: {name: search, namespace: search}\n"+
		"spec: {teamRef: {name: search}, levels: [{timeout: 5m, targets: [{type: User, username: oz}]}]}")
	away := func(from string) repository {
		return old.edited(t, "horizonDays: 21", "horizonDays: 21\n  away: [{username: oz, from: "+from+", to: 2027-02-12}]")
	}
	for _, from := range []string{"2027-02-01", "2027-02-10"} {
		report := planOf(t, away(from), old)
		text := report.Text()
		want := "the ladder leaves out oz, who is away from " + from + " to 2027-02-12: levels[0] pages NextOnCall instead"
		if !strings.Contains(text, want) || len(report.Problems) > 0 {
			t.Errorf("from %s:\n%s", from, text)
		}
		if changesNow := strings.Contains(text, "[oz for 5m] -> [noa for 5m]"); changesNow != (from == "2027-02-01") {
			t.Errorf("from %s, the ladder changes now: %t\n%s", from, changesNow, text)
		}
		if text := planOf(t, away(from), away(from)).Text(); strings.Contains(text, "leaves out") {
			t.Errorf("without an edit:\n%s", text)
		}
	}
}

func TestTheOldScheduleIsTakenToHaveWrittenTheDaysInTerdut(t *testing.T) {
	report := livePlanOf(t, realTerdut(t, sample(t)), sample(t).without("TerdutSchedule"), sample(t))
	if text := report.Text(); !strings.Contains(text, "noa -> nobody") {
		t.Error(text)
	}
}
