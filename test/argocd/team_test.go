//go:build argocd

package argocd

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// teamApplication syncs testdata/team.yaml.
type teamApplication struct{ *application }

const teamFile = "team/team.yaml"

// syncATeam also arms the team's switch.
func (s *site) syncATeam() teamApplication {
	for _, namespace := range []string{"orders", "warehouse"} {
		s.copy("testdata/namespace.yaml", "team/"+namespace+".yaml", "$NAMESPACE", namespace)
	}
	s.writeTeam("orders", "first")
	a := teamApplication{s.addApplication("team", `path: team, helm: null`)}
	a.awaitHealthy()
	s.terdut.Edit(func(state *faketerdut.State) { state.Team("orders").Switch("watchdog").LastHeartbeat = time.Now() })
	return a
}

func (s *site) writeTeam(namespace, name string) {
	s.copy("testdata/team.yaml", teamFile, "$NAMESPACE", namespace, "$NAME", name)
}

func (a teamApplication) rename() {
	mounted := a.team().Integrations
	a.relocate("orders", "second")
	assert.Subset(a.t, a.team().Integrations, mounted, "the URL that Alertmanager has mounted must still work")
}

func (a teamApplication) move() { a.relocate("warehouse", "second") }

// relocate gives all the team's objects a new namespace or name in one commit, and expects Terdut to lose nothing.
func (a teamApplication) relocate(namespace, name string) {
	before := a.team()
	a.terdut.ClearRequests()
	a.writeTeam(namespace, name)
	a.push()
	a.awaitHealthy()

	after, step := a.team(), "as "+namespace+"/"+name
	assert.Equal(a.t, before.Members, after.Members, step)
	assert.Equal(a.t, before.Switches, after.Switches, step)
	assert.Equal(a.t, before.Escalation, after.Escalation, step)
	assert.Subset(a.t, after.Schedule, before.Schedule, step) // Midnight adds a day.
	// A ladder that was emptied and filled again would look the same. Only a source is meant to be replaced.
	losses := slices.DeleteFunc(a.losses(), func(r faketerdut.Request) bool { return strings.Contains(r.Route, "/integrations") })
	assert.Empty(a.t, losses, step)
}

func (a teamApplication) prune() {
	a.terdut.ClearRequests()
	a.git("rm", teamFile)
	endOfWait := time.Now().Truncate(time.Second).Add(10 * time.Second) // A deletionTimestamp has whole seconds.
	a.push()
	a.awaitHealthy()

	left := a.team()
	assert.Empty(a.t, left.Switches)
	assert.Empty(a.t, left.Escalation.Levels)
	assert.Empty(a.t, left.Integrations)
	for _, shift := range left.Schedule {
		assert.LessOrEqual(a.t, shift.Date, time.Now().UTC().Format(time.DateOnly), "a coming day is left")
	}
	assert.Len(a.t, left.Members, 2, "the team itself is orphaned by default")
	require.NotEmpty(a.t, a.losses())
	assert.WithinRange(a.t, a.losses()[0].Time, endOfWait, time.Now(), "the deletion must wait for a successor")
}

func (a teamApplication) team() *faketerdut.Team {
	team := a.terdut.Snapshot().Team("orders")
	require.NotNil(a.t, team, "the team is gone from Terdut")
	return team
}

// losses are the requests that removed or replaced something in Terdut.
func (a teamApplication) losses() []faketerdut.Request {
	return slices.DeleteFunc(a.terdut.Requests(), func(r faketerdut.Request) bool {
		return r.Method == http.MethodGet || r.Method == http.MethodPost
	})
}
