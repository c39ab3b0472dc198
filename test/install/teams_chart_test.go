package install

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/gitops"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// teamChart is a user's own chart, which holds one team. Its release has the team's name in Terdut.
type teamChart struct {
	cluster
	t      *testing.T
	terdut *faketerdut.Server
	team   gitops.Team
}

// upgrade installs or upgrades a release, with the team as it now is.
func (c *teamChart) upgrade(release string) { c.upgradeTo(release, c.team.Manifests()) }

func (c *teamChart) upgradeTo(release, manifests string) {
	dir := c.t.TempDir()
	require.NoError(c.t, os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	require.NoError(c.t, os.WriteFile(filepath.Join(dir, "templates/team.yaml"), []byte(manifests), 0o600))
	const chartFile = "{apiVersion: v2, name: team, version: 1.0.0}"
	require.NoError(c.t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte(chartFile), 0o600))
	c.helm(c.t, "", "upgrade", "--install", release, dir)
}

func (c *teamChart) awaitDeletions() {
	c.t.Helper()
	eventually(c.t, func(collect *assert.CollectT) {
		const timestamps = "jsonpath={..deletionTimestamp}"
		deleted, err := c.Kubectl(c.t.Context(), "", "get", "terdut", "-n", c.team.Namespace, "-o", timestamps)
		require.NoError(collect, err)
		assert.Empty(collect, deleted)
	})
}

// awaitReady waits until no deletion is under way. The team's five objects must then be there, and become Ready.
func (c *teamChart) awaitReady() {
	c.t.Helper()
	c.awaitDeletions()
	_, err := c.Kubectl(c.t.Context(), c.team.Manifests(), "wait", "--for=condition=Ready", "--timeout=2m", "-f", "-")
	require.NoError(c.t, err)
	c.team.AssertWhole(c.t, c.terdut)
}

func TestATeamInAChartOfItsOwn(t *testing.T) {
	t.Parallel()
	shared := ownCluster(t, sandbox.Options{WithMonitoringCRDs: true})
	terdut, endpoint := startTerdut(t)
	terdut.Edit(func(state *faketerdut.State) {
		state.Users = []faketerdut.User{{Username: "ada", NtfyTopic: "ada"}, {Username: "grace", NtfyTopic: "grace"}}
	})
	values := fmt.Sprintf("server: {endpoint: %q, apiKey: %q}", endpoint, apiKey)
	shared.helm(t, values, "install", "terdut-operator", chart, "--create-namespace")
	shared.runPod(t, shared.deployment(t, "terdut-operator").Spec.Template.Spec)

	for release, story := range map[string]func(c *teamChart, release string){
		"reinstalled": func(c *teamChart, release string) {
			c.helm(c.t, "", "uninstall", release)
			c.upgrade(release)
			c.awaitReady()
		},
		"reinstalled-while-terdut-is-slow": func(c *teamChart, release string) {
			// A schedule sends one request for each of its days, so its deletion takes seconds.
			defer c.terdut.Inject(faketerdut.Fault{Method: http.MethodDelete, Delay: 500 * time.Millisecond})()
			c.helm(c.t, "", "uninstall", release, "--wait")
			c.upgrade(release)
			c.awaitReady()
		},
		"reinstalled-while-terdut-is-down": func(c *teamChart, release string) {
			endOutage := c.terdut.Inject(faketerdut.Fault{Status: http.StatusServiceUnavailable})
			defer endOutage()
			c.helm(c.t, "", "uninstall", release)
			c.upgrade(release)
			endOutage()
			c.awaitDeletions()
			assert.Empty(c.t, c.team.In(c.t, c.terdut).Switches, "the manual says that such an install is lost")
			c.upgrade(release)
			c.awaitReady()
		},
		"rolled-back": func(c *teamChart, release string) {
			c.upgradeTo(release, "")
			c.helm(c.t, "", "rollback", release)
			c.awaitReady()
		},
		"renamed": func(c *teamChart, release string) {
			c.team.AssertKept(c.t, c.terdut, func() {
				c.team.Name = "second"
				c.upgrade(release)
				c.awaitReady()
			})
		},
		"moved-to-another-release": func(c *teamChart, release string) {
			c.team.AssertKept(c.t, c.terdut, func() {
				c.team.Orphan = true
				c.upgrade(release)
				c.helm(c.t, "", "uninstall", release, "--wait")
				c.team.Orphan = false
				c.upgrade("another")
				c.awaitReady()
			})
		},
	} {
		t.Run(release, func(t *testing.T) {
			c := &teamChart{shared, t, terdut, gitops.Team{InTerdut: release, Namespace: release, Name: "first"}}
			c.apply(t, release, gitops.Namespace(release))
			c.upgrade(release)
			c.awaitReady()
			story(c, release)
		})
	}
}
