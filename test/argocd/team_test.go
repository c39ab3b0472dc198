//go:build argocd

package argocd

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/gitops"
)

// teamApplication is the example Application for teams' manifests, with one team in a subfolder.
type teamApplication struct {
	*application
	team *gitops.Team
}

const teamFile = "on-call/teams/orders.yaml"

func (s *site) syncATeam() teamApplication {
	for _, namespace := range []string{"orders", "warehouse"} {
		s.write("on-call/"+namespace+".yaml", gitops.Namespace(namespace))
	}
	team := &gitops.Team{InTerdut: "orders", Namespace: "orders", Name: "first"}
	s.write(teamFile, team.Manifests())
	a := teamApplication{s.addApplication("on-call.yaml", "on-call", ""), team}
	a.awaitHealthy()
	return a
}

// pushTeam commits the team as it now is, and waits for the sync.
func (a teamApplication) pushTeam() {
	a.write(teamFile, a.team.Manifests())
	a.push()
	a.awaitHealthy()
}

// rename gives the team's objects another name. It leaves to sync how that reaches the cluster.
func (a teamApplication) rename(name string, sync func()) {
	mounted := a.held().Integrations
	a.team.Name = name
	a.team.AssertKept(a.t, a.terdut, sync)
	assert.Subset(a.t, a.held().Integrations, mounted, "the URL that Alertmanager has mounted must still work")
}

func (a teamApplication) move() {
	a.team.Namespace = "warehouse"
	a.team.AssertKept(a.t, a.terdut, a.pushTeam)
}

// renameWhileTheKeyIsRefused needs a prune in the background. In the foreground, the garbage collector may or may not
// delete the old source's children before the operator can pass them on.
func (a teamApplication) renameWhileTheKeyIsRefused() {
	children := func() string {
		const kinds = "jsonpath={.items[*].kind}"
		return a.kubectl("-n", a.team.Namespace, "get", "secrets,alertmanagerconfigs", "-o", kinds)
	}
	before, oldSource := children(), "terdutalertsource/"+a.team.Name
	require.Equal(a.t, "Secret AlertmanagerConfig", before)
	a.rename("refused", func() {
		acceptAgain := a.terdut.Inject(faketerdut.Fault{Status: http.StatusUnauthorized})
		a.write(teamFile, a.team.Manifests())
		a.push()
		a.kubectl("-n", a.team.Namespace, "wait", "--for=delete", "--timeout", patience.String(), oldSource)
		assert.Equal(a.t, before, children(), "these must carry the alerts until the new source works")
		acceptAgain()
		a.awaitHealthy()
	})
	assert.Equal(a.t, before, children())
}

// renameOutOfWaves follows docs/gitops.md: the waves go in one commit, and the rename comes in the next.
func (a teamApplication) renameOutOfWaves() {
	a.team.Annotations = `argocd.argoproj.io/sync-wave: "1"`
	a.team.AssertKept(a.t, a.terdut, a.pushTeam)
	a.team.Annotations = ""
	a.team.AssertKept(a.t, a.terdut, a.pushTeam)
	a.rename("third", a.pushTeam)
}

// renameUnderPruneLast follows docs/gitops.md: once the new objects are there, the old ones are deleted by hand.
func (a teamApplication) renameUnderPruneLast() {
	patch := func(operation string) {
		a.kubectl("-n", "argocd", "patch", "application", a.name, "--type=json", "-p", "["+operation+"]")
	}
	patch(`{"op": "add", "path": "/spec/syncPolicy/syncOptions/0", "value": "PruneLast=true"}`)
	old := a.team.Manifests()
	a.rename("fourth", func() {
		a.write(teamFile, a.team.Manifests())
		a.push()
		a.await("held up by a Conflict", func(c *assert.CollectT, status applicationStatus) {
			assert.Equal(c, "Running", status.OperationState.Phase)
			assert.Contains(c, fmt.Sprint(status.Resources), v1alpha1.ReasonConflict)
		})
		_, err := a.Kubectl(a.t.Context(), old, "delete", "--timeout", patience.String(), "-f", "-")
		require.NoError(a.t, err)
		a.awaitHealthy()
	})
	patch(`{"op": "remove", "path": "/spec/syncPolicy/syncOptions/0"}`)
}

func (a teamApplication) prune() {
	a.terdut.ClearRequests()
	a.git("rm", teamFile)
	endOfWait := time.Now().Truncate(time.Second).Add(10 * time.Second) // A deletionTimestamp has whole seconds.
	a.push()
	a.awaitHealthy()

	left := a.held()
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

func (a teamApplication) held() *faketerdut.Team { return a.team.In(a.t, a.terdut) }

// losses are the requests that removed or replaced something in Terdut.
func (a teamApplication) losses() []faketerdut.Request {
	return slices.DeleteFunc(a.terdut.Requests(), func(r faketerdut.Request) bool {
		return r.Method == http.MethodGet || r.Method == http.MethodPost
	})
}
