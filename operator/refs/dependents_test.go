package refs

import (
	"testing"
)

func TestAServerIsInUseByWhatWasAppliedOnIt(t *testing.T) {
	f := newFixture(t)
	backup := f.backup("pay/a", holding(1, "backup"))
	f.ada("never-applied")
	f.expect(f.InUse(f.main, ""), "InUse: still used by TerdutDeadmanSwitch pay/a, TerdutTeam pay/payments;")
	f.remove(f.payments)
	f.expect(f.InUse(f.main, ""), "InUse: still used by TerdutDeadmanSwitch pay/a;")
	f.remove(backup)
	f.expect(f.InUse(f.main, ""), "") // The binding does not hold it.
}

func TestAServerIsNotInUseByWhatDeletesNothing(t *testing.T) {
	f := newFixture(t)
	f.update(f.payments, orphaning)
	f.expect(f.InUse(f.main, ""), "")
}

func TestWhatKeepsATeamInUse(t *testing.T) {
	const inUse = "InUse: still used by TerdutDeadmanSwitch pay/a;"
	applied := holding(1, "backup")
	for name, c := range map[string]struct {
		arrange func(*fixture)
		want    string
	}{
		"an applied object":                            {func(f *fixture) { f.backup("pay/a", applied) }, inUse},
		"not a finalized one":                          {func(f *fixture) { f.backup("pay/a", applied, finalized) }, ""},
		"not one that was not applied":                 {func(f *fixture) { f.backup("pay/a") }, ""},
		"one that may just have been":                  {func(f *fixture) { f.backup("pay/a"); f.pending["pay/a"] = true }, "Retry"},
		"not one with no record that is being deleted": {func(f *fixture) { f.backup("pay/a", deleting) }, ""},

		"one applied through another TerdutTeam": {func(f *fixture) { f.backup("pay/a", applied, inTeam("alias")) }, inUse},
		"not if the team stays in Terdut":        {func(f *fixture) { f.backup("pay/a", applied, inTeam("alias")); f.update(f.payments, orphaning) }, ""},
		"not that team id on another server":     {func(f *fixture) { f.backup("pay/a", applied, inTeam("alias"), appliedOn("staging")) }, ""},
		"nothing if the team stays in Terdut":    {func(f *fixture) { f.backup("pay/a", applied); f.update(f.payments, orphaning) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.arrange(f)
			f.expect(f.InUse(describe(f.payments.Object), ""), c.want)
		})
	}
}

func TestWhatKeepsAUserInUse(t *testing.T) {
	applied := holding(0, "")
	for name, c := range map[string]struct {
		arrange func(f *fixture, ada Object)
		want    string
	}{
		"a ladder that pages her":    {func(*fixture, Object) {}, "InUse: still used by TerdutEscalationRule pay/ladder;"},
		"not one that is unapplied":  {func(f *fixture, _ Object) { f.ladder("pay/ladder", "ada") }, ""},
		"not one that pages Ada":     {func(f *fixture, _ Object) { f.ladder("pay/ladder", "Ada", applied) }, ""},
		"not one on another server":  {func(f *fixture, _ Object) { f.ladder("pay/ladder", "ada", applied, appliedOn("staging")) }, ""},
		"not if she stays in Terdut": {func(f *fixture, ada Object) { f.update(ada, orphaning) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			ada := f.ada("ada", holding(1, "ada"), deleting)
			f.ladder("pay/ladder", "ada", applied)
			c.arrange(f, ada)
			f.expect(f.InUse(describe(ada.Object), ""), c.want)
		})
	}
}
