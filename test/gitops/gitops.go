// Package gitops has the team that the tests of Helm, Flux and Argo CD rename, move and prune, and the check that
// Terdut has lost nothing of it.
package gitops

import (
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

var (
	//go:embed team.yaml
	teamFile string
	//go:embed namespace.yaml
	namespaceFile string
)

// Namespace gives the manifests of a namespace in which a Team may stand.
func Namespace(name string) string { return strings.ReplaceAll(namespaceFile, "$NAMESPACE", name) }

// Team is a TerdutTeam with a schedule, a ladder, a switch and a source. It needs the users ada and grace.
type Team struct {
	// InTerdut is the team's name in Terdut. The namespace InTerdut-guest may use the team.
	InTerdut string
	// Namespace and Name are those of all five objects.
	Namespace, Name string
	// TeamAnnotations are the TerdutTeam's, and Annotations those of the others. Each is the inside of a YAML mapping.
	TeamAnnotations, Annotations string
	// Orphan gives all the objects the deletion policy that otherwise only the TerdutTeam has.
	Orphan bool
}

// Manifests gives the five objects as YAML.
func (team Team) Manifests() string {
	policy := v1alpha1.DeletionPolicyDelete
	if team.Orphan {
		policy = v1alpha1.DeletionPolicyOrphan
	}
	return strings.NewReplacer(
		"$NAMESPACE", team.Namespace, "$NAME", team.Name,
		"$TEAM_ANNOTATIONS", team.TeamAnnotations, "$TEAM", team.InTerdut,
		"$ANNOTATIONS", team.Annotations, "$POLICY", string(policy),
	).Replace(teamFile)
}

// In gives what Terdut holds of the team.
func (team Team) In(t testing.TB, terdut *faketerdut.Server) *faketerdut.Team {
	t.Helper()
	held := terdut.Snapshot().Team(team.InTerdut)
	require.NotNil(t, held, "Terdut has no team %s", team.InTerdut)
	return held
}

// AssertWhole checks that Terdut holds all that the manifests ask for.
func (team Team) AssertWhole(t testing.TB, terdut *faketerdut.Server) {
	t.Helper()
	held := team.In(t, terdut)
	assert.Len(t, held.Members, 2)
	assert.NotNil(t, held.Switch("watchdog"), "the switch")
	assert.Len(t, held.Escalation.Levels, 1)
	assert.NotEmpty(t, held.Integrations, "the webhook")
	assert.Greater(t, len(held.Schedule), 7, "the days")
}

// AssertKept arms the team's switch, calls change, and checks that nothing was lost or made anew meanwhile. Only the
// webhook may be replaced, since a new source always gets a key of its own.
func (team Team) AssertKept(t testing.TB, terdut *faketerdut.Server, change func()) {
	t.Helper()
	team.AssertWhole(t, terdut)
	terdut.Edit(func(state *faketerdut.State) {
		state.Team(team.InTerdut).Switch("watchdog").LastHeartbeat = time.Now()
	})
	before, earlier := team.In(t, terdut), len(terdut.Requests())

	change()

	team.AssertWhole(t, terdut)
	after := team.In(t, terdut)
	assert.Equal(t, before.Members, after.Members)
	assert.Equal(t, before.Switches, after.Switches)
	assert.Equal(t, before.Escalation, after.Escalation)
	assert.Subset(t, after.Schedule, before.Schedule) // Midnight adds a day.
	// A ladder that was emptied and filled again would look the same.
	for _, r := range terdut.Requests()[earlier:] {
		ours := strings.HasPrefix(r.Path+"/", fmt.Sprintf("/api/teams/%d/", before.ID))
		destroys := r.Method == http.MethodPut || r.Method == http.MethodDelete
		isWebhook := strings.Contains(r.Route, "/integrations")
		assert.False(t, ours && destroys && !isWebhook, "Terdut got %s %s", r.Method, r.Path)
	}
}
