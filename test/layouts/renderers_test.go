//go:build renderers

package layouts

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestHelmRendersAChart(t *testing.T) {
	helm, err := sandbox.Tool(t.Context(), "helm")
	require.NoError(t, err)
	prependToPath(filepath.Dir(helm))

	const render = "--render 'helm template teams charts/on-call -f prod.yaml'"
	withoutBackup := files{"prod.yaml": replace(chart["prod.yaml"], ", backup", "")}
	try(t, chart, render, map[string]pullRequest{
		"a value is edited": {
			edit: files{"prod.yaml": replace(chart["prod.yaml"], "15m", "1h")}, want: outcome{changes: 2},
		},
		"the values lose a switch": {edit: withoutBackup, want: backupIsLost},
		"the chart is under -f too": {
			edit:  withoutBackup.with(files{"charts/on-call/values.yaml": "switches: []"}),
			flags: "-f . " + render, want: backupIsLost,
		},
		"a typo names its template": {
			edit: files{"charts/on-call/templates/team.yaml": team + "spec: {member: []}"},
			want: blocks("search/team:Refused").saying("charts/on-call/templates/team.yaml: TerdutTeam search/search"),
		},
		"a template is broken": {
			edit: files{"charts/on-call/templates/team.yaml": "{{ if }}"}, want: outcome{refused: "missing value for if"},
		},
		"a dependency loses a switch": {
			main: files{
				".gitignore": "all/charts\nChart.lock",
				"all/Chart.yaml": "{apiVersion: v2, name: all, version: 1.0.0, dependencies: " +
					"[{name: on-call, version: 1.0.0, repository: 'file://../charts/on-call'}]}",
			},
			edit:  files{"charts/on-call/values.yaml": "switches: []"},
			flags: "--render 'helm dependency build all >&2 && helm template teams all'", want: blocks("search/switch/watchdog"),
		},
	})
}

func TestFluxRendersAKustomization(t *testing.T) {
	prependToPath(install("conda-binaries.sh", "flux-2.8.8", "flux=2.8.8"))

	const render = "--render 'flux build kustomization on-call --path on-call " +
		"--kustomization-file " + deployer + " --dry-run'"
	ks := monorepo[deployer] + "  postBuild: {substitute: {TIMEOUT: 15m}}\n"
	layout := monorepo.with(files{deployer: ks, "on-call/backup.yaml": replace(backup, "15m", "${TIMEOUT}")})
	try(t, layout, render, map[string]pullRequest{
		"a variable is edited": {edit: files{deployer: replace(ks, "15m", "30m")}, want: oneChange},
		"a switch is removed":  {edit: removeBackup, want: backupIsLost},
		"it gets a targetNamespace": {
			edit: files{deployer: ks + "  targetNamespace: other\n"},
			want: blocks("search/switch/backup", "search/switch/watchdog"),
		},
		"a variable is edited, with the Kustomization under -f": {
			edit: files{deployer: replace(ks, "15m", "30m")}, flags: "-f clusters " + render, want: oneChange,
		},
		"its path is edited, with the Kustomization under -f": {
			edit:  files{deployer: replace(ks, "./on-call", "./shop")},
			flags: "-f clusters " + render, want: blocks("file/" + deployer),
		},
		"a .sourceignore is added": {
			edit: files{"on-call/.sourceignore": "backup.yaml"}, want: backupIsLost,
		},
	})
}
