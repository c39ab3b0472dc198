package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	rulesFile     = chart + "/files/alerts.yaml"
	dashboardFile = chart + "/files/dashboard.json"
)

func TestThePlainMonitoringManifestsFitTheInstall(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)

	c.kubectl(t, "apply", "--validate=strict", "-f", "manifests/monitoring.yaml")

	c.requireMonitored(t, installName, "app.kubernetes.io/instance", installName)
}

func TestAReleaseMonitorsItself(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	const name = "watched-terdut-operator"

	c.helm(t, `
bindPolicy: {enabled: false}
exprPolicy: {enabled: false}
aggregateRoles: {enabled: false}
monitoringLabels: {release: other}
serviceMonitor: {labels: {release: monitoring}}
prometheusRule: {labels: {release: monitoring}}
dashboard: {enabled: true}
`, "install", "watched", chart)

	c.requireMonitored(t, name, "release", "monitoring")

	var dashboard corev1.ConfigMap
	c.get(t, sandbox.Namespace, name+"-dashboard", &dashboard)
	require.Equal(t, "1", dashboard.Labels["grafana_dashboard"])
	source, err := os.ReadFile(repoPath(t, dashboardFile))
	require.NoError(t, err)
	require.JSONEq(t, string(source), dashboard.Data["terdut-operator.json"])
}

func TestMonitoringFollowsTheClusterUnlessTheValuesDecide(t *testing.T) {
	t.Parallel()
	const monitor, rule = "ServiceMonitor", "PrometheusRule"
	both := []string{monitor, rule}
	for _, test := range []struct {
		served []string
		values string
		want   []string
	}{
		{both, "", both},
		{nil, "", nil},
		{[]string{monitor}, "", nil},
		{[]string{rule}, "", nil},
		{both, "serviceMonitor: {enabled: true}", both},
		{both, "serviceMonitor: {enabled: false}", nil},
		{both, "prometheusRule: {enabled: false}", nil},
		{both, "{serviceMonitor: {enabled: false}, prometheusRule: {enabled: true}}", []string{rule}},
		{nil, "serviceMonitor: {enabled: true}", []string{monitor}},
	} {
		args := []string{installName}
		for _, kind := range test.served {
			args = append(args, "--api-versions", "monitoring.coreos.com/v1/"+kind)
		}
		var installed []string
		for _, object := range rendered(t, test.values, args...) {
			if slices.Contains(both, object.Kind) {
				installed = append(installed, object.Kind)
			}
		}
		assert.ElementsMatch(t, test.want, installed, "%q where the cluster has %v", test.values, test.served)
	}
}

func TestTheAlertsHaveTheNamespaceOfTheRelease(t *testing.T) {
	t.Parallel()
	command := []string{"template", installName, repoPath(t, chart), "--namespace", "paging", "--set", "prometheusRule.enabled=true", "--show-only", "templates/monitoring.yaml"}
	helm, err := sandbox.Tool(t.Context(), "helm")
	require.NoError(t, err)
	manifest, err := exec.CommandContext(t.Context(), helm, command...).Output()
	require.NoError(t, err)
	var rules monitoringv1.PrometheusRule
	require.NoError(t, yaml.Unmarshal(manifest, &rules))

	require.NotEmpty(t, rules.Spec.Groups[0].Rules)
	for _, rule := range rules.Spec.Groups[0].Rules {
		assert.Equal(t, "paging", rule.Labels["namespace"], rule.Alert)
	}
}

const prometheus = `
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: stack}
spec:
  serviceMonitorSelector: {matchLabels: {release: for-monitors}}
  ruleSelector: {matchLabels: {release: for-rules}}
`

func TestTheNotesShowWhatPrometheusSelectsAndWhatTheChartGave(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	crds, err := sandbox.Tool(t.Context(), "monitoring-crds")
	require.NoError(t, err)
	r.kubectl(t, "create", "-f", crds+"/monitoring.coreos.com_prometheuses.yaml")
	require.NoError(t, r.awaitCRDs(t.Context()))
	r.apply(t, "monitoring", prometheus)
	r.installWithHelm()

	_, check, found := strings.Cut(r.run("helm get notes terdut-operator -n terdut-system"), "Prometheus ignores")
	require.True(t, found)
	shown := r.run(strings.Join(regexp.MustCompile(`(?m)^  kubectl .*`).FindAllString(check, -1), "\n"))

	assert.Regexp(t, `release:for-monitors.*release:for-rules`, shown)
	assert.Equal(t, 2, strings.Count(shown, "release=monitoring"))
}

const schedule = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: payments}
spec: {teamRef: {name: payments}, users: [ada], startDate: "2020-01-06"}
`

// A renamed metric would silence its alert, and nothing else would show it.
func TestTheOperatorExportsWhatRulesAndPanelsRead(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	rules, err := os.ReadFile(repoPath(t, rulesFile))
	require.NoError(t, err)
	queries := string(rules) + strings.Join(dashboardQueries(t), "\n")
	names := regexp.MustCompile(`terdut_operator_\w+`).FindAllString(queries, -1)
	require.NotEmpty(t, names)

	terdut := c.applyEveryCondition(t)
	c.apply(t, sandbox.Namespace, schedule)
	pause := fmt.Sprintf(`{"spec":{"pauseUntil":%q}}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	c.kubectl(t, "patch", "-n", sandbox.Namespace, "terdutdeadmanswitch/applied", "--type=merge", "-p", pause)
	pod := c.deployment(t, installName).Spec.Template.Spec
	pod.Containers[0].Args = append(pod.Containers[0].Args, "--resync-interval=2s")
	operator := c.runPod(t, pod)
	c.kubectl(t, "wait", "--for=condition=Ready", "--timeout=2m", "-n", sandbox.Namespace, "terdutdeadmanswitch/applied")
	terdut.Edit(func(state *faketerdut.State) { state.Teams[0].Switches = nil })

	eventually(t, func(collect *assert.CollectT) {
		metrics, err := operator.Metrics(t.Context())
		require.NoError(collect, err)
		for _, name := range names {
			assert.True(collect, regexp.MustCompile(`(?m)^`+name+`[{ ]`).MatchString(metrics), "%s is not exported", name)
		}
		assert.Contains(collect, metrics,
			`terdut_operator_not_ready{kind="TerdutDeadmanSwitch",name="early",namespace="terdut-system",reason="TeamNotFound"} 1`)
	})
}

// requireMonitored follows the chain from the Service to the rules. prometheus-operator names the job after the Service.
// The label is the one that Prometheus selects.
func (c cluster) requireMonitored(t *testing.T, name, label, value string) {
	t.Helper()
	var service corev1.Service
	c.get(t, sandbox.Namespace, name, &service)
	var monitor monitoringv1.ServiceMonitor
	c.get(t, sandbox.Namespace, name, &monitor)
	var rules monitoringv1.PrometheusRule
	c.get(t, sandbox.Namespace, name, &rules)

	require.Equal(t, value, monitor.Labels[label])
	require.Equal(t, value, rules.Labels[label])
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
