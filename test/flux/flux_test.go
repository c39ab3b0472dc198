//go:build flux

package flux

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/gitops"
)

func TestFlux(t *testing.T) {
	s := startSite(t)
	// The other stories use the examples' server and users.
	t.Run("the examples", func(t *testing.T) { applyTheExamples(s.with(t)) })

	for name, story := range map[string]func(site){
		"renames and moves":             renameAndMoveSixTimes,
		"a prune and its revert":        pruneATeamAndRevert,
		"a move between Kustomizations": moveBetweenKustomizations,
		"a typo":                        mistypeATimeout,
		"a deleted Kustomization":       deleteTheKustomization,
		"an emergency":                  patchInAnEmergency,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(s.with(t))
		})
	}
}

func applyTheExamples(s site) {
	// Flux is to make the playground's server and key too, in the same apply as the objects that need them.
	s.kubectl("", "delete", "-f", "manifests/examples/00-server.yaml", "-f", "manifests/examples/00-api-keys.yaml")
	// One example refers to a team that was made by hand, with the id 1.
	s.Terdut.Edit(func(state *faketerdut.State) { state.Teams = []faketerdut.Team{{Name: "existing"}} })
	files, err := filepath.Glob("../../manifests/examples/*.yaml")
	require.NoError(s.t, err)
	r := s.newRepository("examples")
	for _, file := range files {
		name := "examples/" + filepath.Base(file)
		r.files[name] = s.read("manifests/" + name)
	}
	r.addKustomization("examples", "examples", "")
	r.push()
	require.NoError(s.t, s.AwaitReady(s.t.Context()))

	// Applying the same files again changes nothing.
	generations := func() string {
		return s.kubectl("", "get", "terdut", "-A", "-o", "custom-columns=:.kind,:.metadata.name,:.metadata.generation")
	}
	before := generations()
	s.Terdut.ClearRequests()
	r.push()
	assert.Equal(s.t, before, generations())
	isRead := func(r faketerdut.Request) bool { return r.Method == http.MethodGet }
	assert.Empty(s.t, slices.DeleteFunc(s.Terdut.Requests(), isRead))

	events := func(eventType string) string {
		selector := fmt.Sprintf("type=%s,involvedObject.apiVersion=%s", eventType, v1alpha1.SchemeGroupVersion)
		return s.kubectl("", "get", "events", "-A", "--no-headers", "--field-selector", selector)
	}
	require.NotEmpty(s.t, events("Normal"))
	assert.Empty(s.t, events("Warning"), "a wait that ends within the same apply deserves no warning")
}

// teamRepository has a team in the folder on-call, and the namespaces in which the team may stand.
type teamRepository struct {
	*repository
	team       *gitops.Team
	namespaces []string
}

const teamFile = "on-call/teams/team.yaml"

// applyATeam gives its name to the repository, the Kustomization and the team. The patch is for the Kustomization.
func applyATeam(s site, name, patch string) teamRepository {
	r := teamRepository{
		repository: s.newRepository(name),
		team:       &gitops.Team{InTerdut: name, Namespace: name + "-a", Name: "first"},
		namespaces: []string{name + "-a", name + "-b"},
	}
	for _, namespace := range r.namespaces {
		r.files["on-call/"+namespace+".yaml"] = gitops.Namespace(namespace)
	}
	r.files[teamFile] = r.team.Manifests()
	r.addKustomization(name, "on-call", patch)
	r.push()
	return r
}

func renameAndMoveSixTimes(s site) {
	r := applyATeam(s, "orders", "")
	for _, to := range []string{"a/second", "a/third", "b/third", "b/fourth", "a/fifth", "b/first"} {
		namespace, name, _ := strings.Cut("orders-"+to, "/")
		renamed, mounted := namespace == r.team.Namespace, newestKey(r.team.In(s.t, s.Terdut))
		r.team.AssertKept(s.t, s.Terdut, func() {
			r.pushAsPlanned(func() {
				r.team.Namespace, r.team.Name = namespace, name
				r.files[teamFile] = r.team.Manifests()
			})
		})
		if renamed {
			isMounted := func(i faketerdut.Integration) bool { return i.Key == mounted }
			assert.True(s.t, slices.ContainsFunc(r.team.In(s.t, s.Terdut).Integrations, isMounted),
				"after the rename to %s, the URL that Alertmanager has mounted must still work", to)
		}
	}
}

const guestSwitch = `
apiVersion: v1
kind: Namespace
metadata: {name: library-guest}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: backup, namespace: library-guest}
spec: {teamRef: {name: first, namespace: library-a}, name: backup, matcher: alertname=BackupDone, timeout: 25h}
`

// pruneATeamAndRevert removes a team while a switch from another repository still uses it.
func pruneATeamAndRevert(s site) {
	r := applyATeam(s, "library", "")
	guest := s.newRepository("library-guest")
	guest.files["on-call/backup.yaml"] = guestSwitch
	guest.addKustomization("library-guest", "on-call", "")
	guest.push()
	backup := r.team.In(s.t, s.Terdut).Switch("backup")

	losses := r.pushAsPlanned(func() { delete(r.files, teamFile) })
	assert.Subset(s.t, losses, []string{"switch watchdog", "ladder", "webhook"})

	assert.Empty(s.t, r.pushAsPlanned(func() { r.files[teamFile] = r.team.Manifests() }))
	r.team.AssertWhole(s.t, s.Terdut)
	guest.push()
	assert.Equal(s.t, backup, r.team.In(s.t, s.Terdut).Switch("backup"))
}

// moveBetweenKustomizations follows docs/gitops.md: to a Kustomization that depends on the old one, and back.
func moveBetweenKustomizations(s site) {
	r := applyATeam(s, "ledger", "")
	const laterFile, keep = "later/team.yaml", "kustomize.toolkit.fluxcd.io/prune: disabled"
	r.files["later/namespace.yaml"] = gitops.Namespace("ledger-later") // Git has no empty folders.
	r.addKustomization("ledger-later", "later", "dependsOn: [{name: ledger}]")

	move := func(from, to, newName string) {
		r.team.TeamAnnotations, r.team.Annotations = keep, keep
		r.files[from] = r.team.Manifests()
		r.push()

		r.team.TeamAnnotations, r.team.Annotations = "", ""
		delete(r.files, from)
		r.files[to] = r.team.Manifests()
		r.push()

		r.team.Name = newName
		r.files[to] = r.team.Manifests()
		r.push()
		r.awaitDeletions(r.namespaces...)
		teams := s.kubectl("", "get", "terdutteams", "-n", r.team.Namespace, "-o", "jsonpath={..metadata.name}")
		assert.Equal(s.t, newName, teams, "the new Kustomization must have pruned the old name")
	}
	r.team.AssertKept(s.t, s.Terdut, func() { move(teamFile, laterFile, "second") })
	r.team.AssertKept(s.t, s.Terdut, func() { move(laterFile, teamFile, "third") })
}

func mistypeATimeout(s site) {
	pushTypo := func(r teamRepository) {
		r.files[teamFile] = strings.Replace(r.team.Manifests(), "timeout: 1h", "timeout: 1 hour", 1)
		r.commit()
		ready := r.awaitOutcome(r.name)
		require.Equal(s.t, metav1.ConditionFalse, ready.Status)
		require.Contains(s.t, ready.Message, "spec.timeout")
		r.awaitDeletions(r.namespaces...)
	}
	r := applyATeam(s, "storage", "")
	r.team.AssertKept(s.t, s.Terdut, func() { pushTypo(r) })

	forced := applyATeam(s, "forced", "force: true")
	pushTypo(forced)
	assert.Empty(s.t, forced.team.In(s.t, s.Terdut).Switches, "the manual says that force deletes the switch")
}

func deleteTheKustomization(s site) {
	r := applyATeam(s, "mail", "")
	r.team.AssertKept(s.t, s.Terdut, func() {
		s.kubectl("", "-n", "flux-system", "delete", "kustomization", r.name, "--timeout", patience.String())
		r.awaitDeletions(r.namespaces...)
	})
	s.kubectl(r.team.Manifests(), "get", "-f", "-") // It fails if an object is gone.
}
