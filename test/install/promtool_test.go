//go:build promtool

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

func TestPromtoolAlerts(t *testing.T) {
	promtool(t, "check", "rules", repoPath(t, rulesFile))
	promtool(t, "test", "rules", "testdata/alerts_test.yaml")
}

// promtool cannot parse a query by itself, so each goes into a recording rule.
func TestPromtoolDashboardQueries(t *testing.T) {
	group := monitoringv1.RuleGroup{Name: "dashboard"}
	for i, query := range dashboardQueries(t) {
		expr := strings.ReplaceAll(query, "$__rate_interval", "5m")
		group.Rules = append(group.Rules, monitoringv1.Rule{Record: "query:" + strconv.Itoa(i), Expr: intstr.FromString(expr)})
	}
	rules, err := yaml.Marshal(monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{group}})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "rules.yaml")
	require.NoError(t, os.WriteFile(file, rules, 0o600))

	promtool(t, "check", "rules", file)
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput()
	require.NoError(t, err, string(output))
}
