package refs

import (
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
	if byClaim("monitoring/prometheus") != byClaim("prod-eu/monitoring/prometheus") {
		t.Error("a name that spells out the cluster would miss its rival")
	}
	if byClaim("monitoring/prometheus") == byClaim("payments/prometheus") {
		t.Error("every namespace's switch of one name would be compared with all the others")
	}
}
