//go:build stack

package stack

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

// The shortest that a heartbeat may have. No clock is moved: a switch whose last heartbeat was made to look old would
// fire whether or not Prometheus lives.
const switchTimeout = 3 * time.Minute

func TestAlertsAndSilencePageTodaysHolder(t *testing.T) {
	s := startStack(t)
	s.awaitSource("False")

	s.startAlertmanager("payments/prometheus/terdut", "payments/prometheus-heartbeat/terdut")
	prometheus := s.startPrometheus("TerdutHeartbeat", "CardsDeclined")
	s.awaitSource("True")
	first := s.deadmanSwitch().LastHeartbeat
	require.NotZero(t, first, "the heartbeat has not armed the switch")

	s.await("two incidents", playground.Patience, func(c *assert.CollectT) {
		var titles []string
		for _, incident := range s.StandIn.Snapshot().Incidents {
			titles = append(titles, incident.Title)
		}
		assert.ElementsMatch(c, []string{"CardsDeclined", "LedgerDown"}, titles)
	})
	s.await("a second heartbeat", switchTimeout, func(c *assert.CollectT) {
		assert.Greater(c, s.deadmanSwitch().LastHeartbeat, first)
	})
	require.Len(t, s.StandIn.Snapshot().Incidents, 2, "only the two critical alerts may open incidents")

	prometheus.Kill()
	s.await("the switch to fire", switchTimeout+playground.Patience, func(c *assert.CollectT) {
		assert.NotZero(c, s.deadmanSwitch().IncidentID)
	})
	s.awaitSource("False")

	incidents := s.StandIn.Snapshot().Incidents
	require.Len(t, incidents, 3)
	assert.Equal(t, s.deadmanSwitch().ID, incidents[2].SwitchID)
	for _, incident := range incidents {
		require.NotEmpty(t, incident.Pages, incident.Title)
		assert.Equal(t, pageForHolder(incident.OpenedAt), incident.Pages[0], incident.Title)
		t.Logf("%q paged %s", incident.Title, incident.Pages[0].Username)
	}
}

// pageForHolder works from the rotation in 04-onboard-a-team.yaml, and not from the days that the operator wrote.
func pageForHolder(at time.Time) standin.Page {
	rotation := []standin.Page{
		{Username: "ada", Topic: "ada-pages"},
		{Username: "grace", Topic: "grace-pages"},
		{Username: "linus", Topic: "example-topic"},
	}
	weeks := int(at.Sub(time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC)) / (7 * 24 * time.Hour))
	return rotation[weeks%len(rotation)]
}

// stack is a playground with the kube-prometheus-stack example applied, and prometheus-operator running.
type stack struct {
	*playground.Playground
	t                   *testing.T
	alertmanagerAddress string
}

func startStack(t *testing.T) *stack {
	ctx := t.Context()
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: 2 * time.Second, WithMonitoringCRDs: true, Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })
	s := &stack{Playground: p, t: t}
	s.logOnFailure("terdut-operator", p.Operator.Process)

	const examples = "manifests/examples/"
	require.NoError(t, p.Apply(ctx, examples+"01-first-switch.yaml", examples+"02-paging.yaml", examples+"04-onboard-a-team.yaml"))
	// The webhook's URL starts with the endpoint, and Alertmanager does not use the playground's proxy.
	s.kubectl("patch", "terdutserver/default", "--type=merge", "-p", fmt.Sprintf(`{"spec":{"endpoint":%q}}`, p.Endpoint()))
	require.NoError(t, p.AwaitReady(ctx))
	require.NoError(t, p.Apply(ctx, examples+"05-kube-prometheus-stack.yaml"))
	s.kubectl("patch", "-n", "payments", "terdutalertsource/prometheus", "--type=merge",
		"-p", fmt.Sprintf(`{"spec":{"heartbeat":{"timeout":%q}}}`, switchTimeout))
	require.NoError(t, p.AwaitReady(ctx))

	s.startPrometheusOperator()
	return s
}

func (s *stack) awaitSource(active string) {
	s.t.Helper()
	s.await("the source to be Active="+active, playground.Patience, func(c *assert.CollectT) {
		status, err := s.Kubectl(s.t.Context(), "", "get", "-n", "payments", "terdutalertsource/prometheus",
			"-o", `jsonpath={.status.conditions[?(@.type=="Active")]['status', 'message']}`)
		require.NoError(c, err)
		assert.Regexp(c, "^"+active, status)
	})
}

func (s *stack) deadmanSwitch() standin.Switch {
	return s.StandIn.Snapshot().Team("payments").Switches[0]
}

// await logs each step, since the test takes minutes.
func (s *stack) await(what string, patience time.Duration, check func(*assert.CollectT)) {
	s.t.Helper()
	start := time.Now()
	require.EventuallyWithT(s.t, check, patience, time.Second, "waiting for %s", what)
	s.t.Logf("waited %s for %s", time.Since(start).Round(time.Second), what)
}

func (s *stack) kubectl(args ...string) {
	s.t.Helper()
	_, err := s.Kubectl(s.t.Context(), "", args...)
	require.NoError(s.t, err)
}
