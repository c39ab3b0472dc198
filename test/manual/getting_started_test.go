package manual

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The sandbox has no registry, no kubelet and no Prometheus. So this test builds no image, starts the operator in the
// place of its pod, and sends the heartbeat itself.
func TestGettingStartedWorksAsWritten(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	binary, err := sandbox.BuildOperator(ctx)
	require.NoError(t, err)
	helm, err := sandbox.Tool(ctx, "helm")
	require.NoError(t, err)
	empty := sandbox.Options{WithoutCRDs: true, WithoutInstall: true, WithMonitoringCRDs: true}
	cluster, err := sandbox.Start(ctx, empty)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	terdut := faketerdut.New(faketerdut.Options{APIKey: playground.APIKey})
	terdut.Edit(func(state *faketerdut.State) { state.Teams = []faketerdut.Team{{Name: "made by hand"}} })
	listener := httptest.NewServer(terdut)
	t.Cleanup(listener.Close)

	term := newTerminal(t, cluster)
	term.run(fmt.Sprintf(`mkdir ~/bin && ln -s %q %q ~/bin && export PATH=~/bin:$PATH
		echo %s > ~/terdut-key.txt
		kubectl create namespace payments
		git init -q --bare -b main ~/origin && git clone -q ~/origin ~/gitops
		git -C ~/gitops commit -q --allow-empty -m Start && git -C ~/gitops push -qu origin HEAD:main`,
		helm, cluster.KubectlPath(), playground.APIKey))

	term.follow("docs/getting-started.md", func(commands string) string {
		switch {
		case strings.HasPrefix(commands, "make build"):
			return fmt.Sprintf("export PATH=%q:$PATH", filepath.Dir(binary))
		case strings.HasPrefix(commands, "make image"):
			return ""
		case strings.Contains(commands, "Ready terdutserver/default"):
			kubeconfig, err := cluster.ServiceAccountKubeconfig(ctx, sandbox.Namespace, sandbox.ServiceAccount)
			require.NoError(t, err)
			_, err = cluster.StartOperator(ctx, "--kubeconfig", kubeconfig, "--resync-interval", "2s")
			require.NoError(t, err)
		case strings.Contains(commands, "Active terdutalertsource/prometheus"):
			sendHeartbeats(t, term)
		}
		return strings.ReplaceAll(commands, "https://terdut.example.com", listener.URL)
	})

	incidents := terdut.Snapshot().Incidents
	require.Len(t, incidents, 1, "only test-page opens an incident")
	assert.Equal(t, []faketerdut.Page{{Username: "ada", Topic: "ada-pages"}}, incidents[0].Pages)
}

// sendHeartbeats posts the alert of the source's PrometheusRule to its webhook, until the team's switch is fed.
func sendHeartbeats(t *testing.T, term *terminal) {
	t.Helper()
	term.run("kubectl -n payments wait --for=condition=Ready terdutalertsource/prometheus --timeout=2m")
	var rules monitoringv1.PrometheusRuleList
	selected := term.run("kubectl -n payments get prometheusrules --selector release=monitoring -o json")
	require.NoError(t, json.Unmarshal([]byte(selected), &rules))
	require.Len(t, rules.Items, 1)
	rule := rules.Items[0].Spec.Groups[0].Rules[0]
	rule.Labels["alertname"] = rule.Alert
	labels, err := json.Marshal(rule.Labels)
	require.NoError(t, err)

	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		printed, err := term.try(fmt.Sprintf(`
			url=$(kubectl -n payments get secret prometheus-webhook -o go-template='{{.data.url | base64decode}}')
			curl "$url" -fsd '{"alerts":[{"status":"firing","labels":%s}]}'
			kubectl -n payments get terdutteams`, labels))
		assert.NoError(collect, err)
		assert.Contains(collect, printed, " 1/1 ")
	}, playground.Patience, time.Second)
}
