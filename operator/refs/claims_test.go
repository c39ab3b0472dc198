package refs

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestWhoOwnsAClaim(t *testing.T) {
	monday := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	ranked := []claimant{
		{key: "holder", holds: true, created: monday.AddDate(0, 0, 3)},
		{key: "acquired", acquired: true, created: monday.AddDate(0, 0, 2)},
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
	if byClaim("pay/payments", "monitoring/prometheus") != byClaim("pay/payments", "prod-eu/monitoring/prometheus") {
		t.Error("a name that spells out the cluster would miss its rival")
	}
	if byClaim("pay/payments", "monitoring/prometheus") == byClaim("pay/payments", "payments/prometheus") {
		t.Error("every namespace's switch of one name would be compared with all the others")
	}
}

func TestANewcomerKeepsItsClaimThoughNoStatusShowsItYet(t *testing.T) {
	f := newFixture(t)
	older := f.backup("shop/older")
	f.remove(older) // The cache has yet to hear of it.
	younger := f.backup("pay/younger")
	f.expect(f.acquire(younger), "")

	f.update(older)
	f.expect(f.acquire(older), "Conflict: TerdutDeadmanSwitch pay/younger already manages this")
	f.expect(f.acquire(younger), "")

	f.Forget(kindSwitch, younger.Key())
	f.expect(f.acquire(older), "")
}

func TestOnlyOneOfTwoNewcomersAtOnceAcquires(t *testing.T) {
	f := newFixture(t)
	var winners atomic.Int32
	var workers sync.WaitGroup
	for _, obj := range []Object{f.backup("pay/a"), f.backup("pay/b")} {
		workers.Go(func() {
			if f.acquire(obj) == nil {
				winners.Add(1)
			}
		})
	}
	if workers.Wait(); winners.Load() != 1 {
		t.Errorf("%d objects acquired the claim", winners.Load())
	}
}

func TestARecreatedObjectDoesNotInheritWhatWasAcquired(t *testing.T) {
	f := newFixture(t)
	f.expect(f.acquire(f.backup("pay/a")), "")
	f.backup("pay/b")
	f.expect(f.acquire(f.backup("pay/a")), "Conflict: TerdutDeadmanSwitch pay/b")
}

func TestTheLoserForgetsTheOwnersResourceButNotItsOwn(t *testing.T) {
	f := newFixture(t)
	first, twin := f.backup("pay/first", holding(1, "backup")), f.backup("pay/twin", holding(1, "backup"))
	renamed := f.backup("pay/renamed", holding(2, "restore"))
	f.expect(f.acquire(first), "")
	f.expect(f.acquire(twin), "Conflict: TerdutDeadmanSwitch pay/first")
	f.expect(f.acquire(renamed), "Conflict: TerdutDeadmanSwitch pay/first")
	if first.Remote() == nil || twin.Remote() != nil || renamed.Remote() == nil {
		t.Errorf("status.remote is %v for the owner, %v for its twin and %v for the renamed one", first.Remote(), twin.Remote(), renamed.Remote())
	}
}

func TestTwoServersWithOneEndpointAreOneServer(t *testing.T) {
	for endpoint, want := range map[string]string{
		"https://terdut.example.com/": "Conflict: TerdutTeam pay/payments",
		"https://staging.example.com": "",
	} {
		f := newFixture(t)
		f.server("second", endpoint)
		f.bind("shop", "second")
		f.expect(f.acquire(f.team("shop/payments", "second")), want)
	}
}

func TestATeamHasOneLadderWhicheverObjectLeadsToIt(t *testing.T) {
	f := newFixture(t)
	f.team("pay/alias", "main", holding(paymentsID, "payments"))
	f.team("pay/search", "main", holding(8, "search"))
	f.ladder("pay/first", "ada")
	f.expect(f.acquire(f.ladder("pay/second", "ada", inTeam("alias"))), "Conflict: TerdutEscalationRule pay/first")
	f.expect(f.acquire(f.ladder("pay/third", "ada", inTeam("search"))), "")
}

func TestAnUnauthorisedRivalOwnsNothing(t *testing.T) {
	for rival, authorised := range map[string]bool{"shop/rival": true, "outside/rival": false} {
		f := newFixture(t)
		f.backup(rival, holding(1, "backup"))
		ours := f.backup("pay/ours", holding(1, "backup"))
		shared := f.Shared(ours, *ours.Remote())
		if err := f.acquire(ours); shared != authorised || (err != nil) != authorised {
			t.Errorf("%s: shared %t, and Acquire gave %v", rival, shared, err)
		}
	}
}

func TestWhoSucceedsADeletedObject(t *testing.T) {
	for name, c := range map[string]struct {
		key   string
		edits []edit
		want  string
	}{
		"the oldest that waits":           {"pay/rival", nil, "pay/rival"},
		"not an unauthorised one":         {"outside/rival", nil, "pay/youngest"},
		"not one that is being deleted":   {"pay/rival", []edit{holding(1, "backup"), deleting}, "pay/youngest"},
		"not one that will rename itself": {"pay/rival", []edit{holding(2, "restore")}, "pay/youngest"},
		"not one that holds a duplicate":  {"pay/rival", []edit{holding(2, "backup")}, "pay/youngest"},
	} {
		f := newFixture(t)
		leaving := f.backup("pay/leaving", holding(1, "backup"), deleting)
		f.backup(c.key, c.edits...)
		f.backup("pay/youngest")
		if got := f.Successor(leaving, *leaving.Remote()); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestASuccessorOwnsTheClaimOnceItsStatusShowsIt(t *testing.T) {
	f := newFixture(t)
	leaving := f.backup("pay/leaving", holding(1, "backup"), deleting)
	if got := f.Successor(leaving, *leaving.Remote()); got != "" {
		t.Errorf("%q succeeds an object that has no rival", got)
	}
	f.backup("pay/older")
	heir := f.backup("pay/heir")
	f.expect(f.acquire(heir), "Conflict: TerdutDeadmanSwitch pay/leaving")
	f.expect(f.acquire(f.update(heir, holding(1, "backup"))), "")
	if got := f.Successor(leaving, *leaving.Remote()); got != "pay/heir" {
		t.Errorf("the successor is %q", got)
	}
}

func TestADeletedObjectHoldsItsClaimThoughItsTeamObjectIsGone(t *testing.T) {
	f := newFixture(t)
	f.ladder("pay/leaving", "ada", holding(0, ""), inTeam("gone"), deleting)
	f.expect(f.acquire(f.ladder("pay/heir", "ada")), "Conflict: TerdutEscalationRule pay/leaving is being deleted")
}
