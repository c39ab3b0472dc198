//go:build argocd

package argocd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestArgoCD(t *testing.T) {
	install := exec.CommandContext(t.Context(), "../../hack/conda-binaries.sh",
		"argocd-3.4.3", "argocd-cli=3.4.3", "redis-server")
	install.Stderr = os.Stderr
	binaries, err := install.Output()
	require.NoError(t, err)

	// One at a time, because a rename is safe only while Argo CD gets from its prune to its apply within 10 s.
	for name, withDefaults := range map[string]bool{"the examples' options": false, "Argo CD's defaults": true} {
		t.Run(name, func(t *testing.T) {
			s := startSite(t, strings.TrimSpace(string(binaries)), withDefaults)
			s.syncTheChart()
			s.syncTheExamples()
			team := s.syncATeam()
			team.rename("second", team.pushTeam)
			team.move()
			if !withDefaults {
				team.renameWhileTheKeyIsRefused()
				team.renameOutOfWaves()
				team.renameUnderPruneLast()
			}
			team.prune()
		})
	}
}

// syncTheChart follows docs/gitops.md.
func (s *site) syncTheChart() {
	s.kubectl("apply", "-f", "manifests/namespace.yaml")
	s.kubectl("-n", sandbox.Namespace, "create", "secret", "generic", "terdut",
		"--from-literal=api-key="+playground.APIKey)
	s.kubectl("create", "namespace", "observability")

	// Two Applications cannot share an object, and the examples have the server default and bind the namespace
	// monitoring.
	values := fmt.Sprintf("server: {name: chart, endpoint: %q}, bindings: [{namespace: observability}]", s.endpoint)
	chart := s.addApplication("application.yaml", "terdut-operator", "helm: {valuesObject: {"+values+"}}")
	chart.awaitSynced()
	s.startOperator()
	chart.awaitHealthy()
}

func (s *site) syncTheExamples() {
	// One example refers to a team that was made by hand, with the id 1.
	s.terdut.Edit(func(state *faketerdut.State) { state.Teams = []faketerdut.Team{{Name: "existing"}} })
	files, err := filepath.Glob("../../manifests/examples/*.yaml")
	require.NoError(s.t, err)
	for _, file := range files {
		s.copy(file, "examples/"+filepath.Base(file), playground.ExampleEndpoint, s.endpoint)
	}
	examples := s.addApplication("on-call.yaml", "examples", "path: examples")
	examples.awaitHealthy()

	// No example leaves out the name in this atomic value.
	const schedule = "examples/13-server-wide-schedule.yaml"
	s.copy("../../manifests/"+schedule, schedule, "serverRef: {name: default}", "serverRef: {}")
	examples.push()
	examples.awaitHealthy()
}
