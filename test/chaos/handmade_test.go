package chaos

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const (
	// adoptedTeam is made by hand and also has a TerdutTeam, so managed things sit right beside hand-made ones.
	adoptedTeam = "legacy"
	// manualTeam has no TerdutTeam.
	manualTeam = "manual"
	// veteran has no TerdutUser, but is in rotations and ladders. bystander is in no manifest.
	veteran, bystander = "hana", "hugo"
)

// plantHandMade fills an empty database. After a reset these things take the ids that managed ones had.
func (w *world) plantHandMade() {
	switches := func() (made []faketerdut.Switch) {
		for _, name := range []string{"backup", "cron", "cron"}[:1+w.random.IntN(3)] {
			made = append(made, faketerdut.Switch{Name: name, Matcher: "alertname=ByHand", TimeoutSeconds: 77, Severity: "info"})
		}
		return made
	}
	// A few more each time, so that ids shift from one reset to the next.
	users := []faketerdut.User{{Username: bystander}, {Username: veteran, NtfyTopic: "hana-pages"}, {Username: "hedda"}, {Username: "horst"}}
	members := []faketerdut.Member{{UserID: 1, Role: "owner"}}
	teams := shuffled(w, []faketerdut.Team{
		{Name: adoptedTeam, Members: members, Switches: switches(), Integrations: []faketerdut.Integration{{Name: "grafana"}}},
		{
			Name: manualTeam, Members: members, Switches: switches(), Integrations: []faketerdut.Integration{{Name: "grafana"}},
			Escalation: faketerdut.Escalation{Levels: []faketerdut.Level{{TimeoutSeconds: 77, Targets: []faketerdut.Target{{Kind: "user", UserID: 1}}}}},
			Schedule:   []faketerdut.Shift{{Date: today().AddDate(0, 0, 2).Format(time.DateOnly), UserID: 1}},
		},
	})
	w.terdut.Edit(func(s *faketerdut.State) { s.Users, s.Teams = users[:2+w.random.IntN(3)], teams })
	w.handMade = w.terdut.Snapshot()
}

func (w *world) expectHandMadeUntouched() {
	w.t.Helper()
	now := w.terdut.Snapshot()
	require.Subset(w.t, now.Users, w.handMade.Users, "hand-made users")
	require.Equal(w.t, w.handMade.Team(manualTeam), now.Team(manualTeam), "the hand-made team")

	planted, adopted := w.handMade.Team(adoptedTeam), now.Team(adoptedTeam)
	require.NotNil(w.t, adopted, "the adopted team")
	require.Equal(w.t, planted.CreatedAt, adopted.CreatedAt, "the adopted team's creation")
	require.Subset(w.t, adopted.Members, planted.Members, "hand-made members")
	require.Subset(w.t, adopted.Switches, planted.Switches, "hand-made switches")
	require.Subset(w.t, adopted.Integrations, planted.Integrations, "hand-made integrations")
}

// withoutHandMade leaves what the manifests have to account for.
func (w *world) withoutHandMade(s faketerdut.State) faketerdut.State {
	s.Users = without(s.Users, w.handMade.Users)
	s.Teams = slices.DeleteFunc(slices.Clone(s.Teams), func(t faketerdut.Team) bool { return t.Name == manualTeam })
	if planted, adopted := w.handMade.Team(adoptedTeam), s.Team(adoptedTeam); adopted != nil {
		adopted.Members = without(adopted.Members, planted.Members)
		adopted.Switches = without(adopted.Switches, planted.Switches)
		adopted.Integrations = without(adopted.Integrations, planted.Integrations)
	}
	return s
}

// without takes away one item for each of the others, so that a duplicate remains.
func without[T comparable](items, others []T) []T {
	items = slices.Clone(items)
	for _, other := range others {
		if i := slices.Index(items, other); i >= 0 {
			items = slices.Delete(items, i, i+1)
		}
	}
	return items
}
