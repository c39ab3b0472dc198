package refs

import (
	"maps"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func (f *fixture) expectEnqueued(want map[string]time.Duration) {
	f.Helper()
	if !maps.Equal(f.enqueued, want) {
		f.Errorf("enqueued %v, want %v", f.enqueued, want)
	}
}

func TestAnObjectWakesTheRivalsThatItMayHaveBlocked(t *testing.T) {
	f := newFixture(t)
	conflict := reporting(v1alpha1.ReasonConflict)
	named := func(name v1alpha1.Name) edit {
		return func(o Object) { o.Object.(*v1alpha1.TerdutDeadmanSwitch).Spec.Name = name }
	}
	f.backup("pay/stalled", conflict)
	f.backup("pay/wants-the-old-name", conflict, named("old"))
	f.backup("pay/unrelated", conflict, named("restore"))

	f.EnqueueBlocked(f.backup("pay/renamed", holding(1, "old"), conflict))
	f.expectEnqueued(map[string]time.Duration{
		"TerdutDeadmanSwitch pay/stalled": 0, "TerdutDeadmanSwitch pay/wants-the-old-name": 0,
	})
}

// Every ladder claims the same empty name, and every team may have a switch named watchdog. A search by name alone
// would go through those of all teams.
func TestAnObjectWakesOnlyTheRivalsInItsOwnTeam(t *testing.T) {
	f := newFixture(t)
	conflict := reporting(v1alpha1.ReasonConflict)
	f.team("pay/alias", "main", holding(paymentsID, "payments"))
	f.team("pay/search", "main", holding(8, "search"))
	f.ladder("pay/same-team", "ada", conflict)
	f.ladder("pay/through-an-alias", "ada", conflict, inTeam("alias"))
	f.ladder("pay/other-team", "ada", conflict, inTeam("search"))
	rivals := map[string]time.Duration{"TerdutEscalationRule pay/same-team": 0, "TerdutEscalationRule pay/through-an-alias": 0}

	for _, edits := range [][]edit{nil, {holding(0, ""), inTeam("gone")}} {
		clear(f.enqueued)
		f.EnqueueBlocked(f.ladder("pay/ladder", "ada", edits...))
		f.expectEnqueued(rivals)
	}

	clear(f.enqueued)
	f.backup("pay/through-an-alias", conflict, inTeam("alias"))
	f.backup("pay/other-team", conflict, inTeam("search"))
	f.EnqueueBlocked(f.backup("pay/switch"))
	f.expectEnqueued(map[string]time.Duration{"TerdutDeadmanSwitch pay/through-an-alias": 0})
}

func TestAnObjectWakesTheDeletionsThatWaitForIt(t *testing.T) {
	f := newFixture(t)
	ada, ladder := f.ada("ada"), f.ladder("pay/ladder", "ada", holding(0, ""))
	f.EnqueueBlocked(ladder)
	f.expectEnqueued(nil)

	for _, used := range []Object{f.main, f.payments, ada} {
		f.update(used, deleting)
	}
	f.team("pay/alias", "main", holding(paymentsID, "payments"), deleting)
	f.team("pay/search", "main", holding(8, "search"), deleting)
	f.EnqueueBlocked(ladder)
	f.expectEnqueued(map[string]time.Duration{
		"TerdutServer main": inUseDelay, "TerdutTeam pay/payments": inUseDelay, "TerdutTeam pay/alias": inUseDelay, "TerdutUser ada": inUseDelay,
	})
}
