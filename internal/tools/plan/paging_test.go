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
