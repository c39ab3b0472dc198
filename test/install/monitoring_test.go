package install

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const dashboardFile = chart + "/files/dashboard.json"

func TestThePlainMonitoringManifestsFitTheInstall(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)

	c.kubectl(t, "apply", "--validate=strict", "-f", "manifests/monitoring.yaml")

	c.requireMonitored(t, installName)
}

func TestAReleaseMonitorsItself(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	const name = "watched-terdut-operator"

	c.helm(t, `
bindPolicy: {enabled: false}
aggregateRoles: {enabled: false}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
dashboard: {enabled: true}
`, "install", "watched", chart)

	c.requireMonitored(t, name)
	labelled := c.kubectl(t, "get", "servicemonitors,prometheusrules", "-n", sandbox.Namespace, "-l", "release=monitoring", "-o", "name")
	require.Len(t, strings.Fields(labelled), 2)

	var dashboard corev1.ConfigMap
	c.get(t, sandbox.Namespace, name+"-dashboard", &dashboard)
	require.Equal(t, "1", dashboard.Labels["grafana_dashboard"])
	source, err := os.ReadFile(repoPath(t, dashboardFile))
	require.NoError(t, err)
	require.JSONEq(t, string(source), dashboard.Data["terdut-operator.json"])
}

// requireMonitored follows the chain from the Service to the rules. prometheus-operator names the job after the Service.
func (c cluster) requireMonitored(t *testing.T, name string) {
	t.Helper()
	var service corev1.Service
	c.get(t, sandbox.Namespace, name, &service)
	var monitor monitoringv1.ServiceMonitor
	c.get(t, sandbox.Namespace, name, &monitor)
	var rules monitoringv1.PrometheusRule
	c.get(t, sandbox.Namespace, name, &rules)

	requireSelects(t, monitor.Spec.Selector.MatchLabels, service.Labels)
	require.Equal(t, service.Spec.Ports[0].Name, monitor.Spec.Endpoints[0].Port)
	require.True(t, monitor.Spec.Endpoints[0].HonorLabels)
	require.NotEmpty(t, rules.Spec.Groups[0].Rules)
	for _, rule := range rules.Spec.Groups[0].Rules {
		require.Contains(t, rule.Expr.String(), `job="`+service.Name+`"`)
	}
}

// dashboardQueries returns the PromQL of every panel.
func dashboardQueries(t *testing.T) []string {
	t.Helper()
	source, err := os.ReadFile(repoPath(t, dashboardFile))
	require.NoError(t, err)
	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal(source, &dashboard))
	var queries []string
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	require.NotEmpty(t, queries)
	return queries
}
