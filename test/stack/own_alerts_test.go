//go:build stack

package stack

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

// A team with a source for its namespace's critical alerts, and nobody on call.
const teamWithNobody = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: search, namespace: default}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: search, namespace: default}
spec:
  teamRef: {name: search}
  route: {matchers: [{name: severity, value: critical}]}
`

// There is no pod for the ServiceMonitor to discover.
const operatorTarget = `
apiVersion: v1
kind: Secret
metadata: {name: operator-target, namespace: monitoring}
stringData:
  job.yaml: |
    - {job_name: terdut-operator, honor_labels: true, scrape_interval: 5s, static_configs: [{targets: [%q]}]}
`

func TestATeamThatPagesNobodyPagesThePlatformsTeam(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	apply := func(manifest string) {
		_, err := s.Kubectl(t.Context(), manifest, "apply", "-f", "-")
		require.NoError(t, err)
	}
	apply(teamWithNobody)
	require.NoError(t, s.Apply(t.Context(), "manifests/examples/16-the-operators-own-alerts.yaml"))

	apply(fmt.Sprintf(operatorTarget, strings.TrimPrefix(s.Operator.URL, "http://")))
	s.kubectl("patch", "-n", monitoringNamespace, "prometheus/main", "--type=merge",
		"-p", `{"spec":{"additionalScrapeConfigs":{"name":"operator-target","key":"job.yaml"}}}`)
	// The rules are the shipped ones, without their waits.
	shipped, err := os.ReadFile("../../manifests/monitoring.yaml")
	require.NoError(t, err)
	apply(regexp.MustCompile(`for: \w+`).ReplaceAllString(string(shipped), "for: 0s"))
	s.kubectl("label", "-n", "terdut-system", "prometheusrule/terdut-operator", "release=monitoring")

	s.startAlertmanager("terdut-system/operator/terdut", "default/search/terdut")
	s.startPrometheus("TerdutTeamNotActive")

	s.await("the platform's team to be paged", 2*playground.Patience, func(c *assert.CollectT) {
		state := s.Terdut.Snapshot()
		i := slices.IndexFunc(state.Alerts, func(alert faketerdut.Alert) bool {
			return alert.Labels["alertname"] == "TerdutTeamNotActive" && alert.Labels["name"] == "search"
		})
		require.NotEqual(c, -1, i, "the alert has not reached Terdut")
		assert.Equal(c, "default", state.Alerts[i].Labels["exported_namespace"])
		for _, incident := range state.Incidents {
			assert.NotEqual(c, state.Team("search").ID, incident.TeamID, "%q went to the broken team", incident.Title)
		}
		assert.True(c, slices.ContainsFunc(state.Incidents, func(incident faketerdut.Incident) bool {
			return incident.ID == state.Alerts[i].IncidentID && incident.TeamID == state.Team("platform").ID && incident.Pages[0].Topic == "ada-pages"
		}), "ada has not been paged")
	})
}
