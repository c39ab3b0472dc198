//go:build flux

package flux

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patchInAnEmergency runs the commands of the recipe "In an emergency" on a team that Flux manages.
func patchInAnEmergency(s site) {
	r := applyATeam(s, "urgent", "")
	_, recipe, _ := strings.Cut(s.read("docs/recipes.md"), "\n## In an emergency\n")
	onThisTeam := strings.NewReplacer(
		"-n payments", "-n urgent-a", "terdutschedule payments", "terdutschedule first",
		"-n default", "-n urgent-a", "terdutdeadmanswitch storage", "terdutdeadmanswitch first")
	patchAndReconcile := func(recipe string) (override, pauseUntil string) {
		for _, script := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(recipe, -1) {
			_, err := s.Run(s.t.Context(), "", "bash", "-e", "-c",
				"PATH=$1:$PATH\n"+onThisTeam.Replace(script[1]), "recipe", filepath.Dir(s.KubectlPath()))
			require.NoError(s.t, err)
		}
		r.push()
		return s.kubectl("", "get", "-n", "urgent-a", "tdsch/first", "-o", "jsonpath={.spec.overrides[*].username}"),
			s.kubectl("", "get", "-n", "urgent-a", "tddms/first", "-o", "jsonpath={.spec.pauseUntil}")
	}

	override, pauseUntil := patchAndReconcile(strings.ReplaceAll(recipe, "--field-manager=flux-client-side-apply", ""))
	assert.Empty(s.t, override+pauseUntil, "Flux undoes a plain kubectl patch")

	override, pauseUntil = patchAndReconcile(recipe)
	assert.Equal(s.t, "linus", override)
	assert.NotEmpty(s.t, pauseUntil)

	r.files[teamFile] = strings.Replace(r.files[teamFile], "  startDate:", "  overrides: []\n  startDate:", 1)
	require.Contains(s.t, r.files[teamFile], "overrides: []")
	override, _ = patchAndReconcile(recipe)
	assert.Empty(s.t, override, "a list that Git has is put back whole")
}
