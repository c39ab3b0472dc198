//go:build stack

package stack

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The shortest that a heartbeat may have. No clock is moved: a switch whose last heartbeat was made to look old would
// fire whether or not Prometheus lives.
const switchTimeout = 3 * time.Minute

// The stories mostly wait, so they run side by side, each with a team of its own.
func TestStories(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.awaitSource("False")
	s.applyStories()

	receivers := []string{"payments/prometheus/terdut", "payments/prometheus-heartbeat/terdut"}
	rules := []string{"kube_cronjob_created"}
	for name := range stories {
		receivers, rules = append(receivers, name+"/old-heartbeat/terdut"), append(rules, name+"-old-heartbeat")
	}
	s.startAlertmanager(receivers...)
	// One story kills its Prometheus, so the others have another.
	doomed := s.startPrometheus("TerdutHeartbeat", "CardsDeclined")
	s.startNamedPrometheus("stories", rules...)

	// t.Parallel would run only as many at once as there are cores.
	var running sync.WaitGroup
	run := func(name string, tell func(*stack)) {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				own := *s
				own.t = t
				tell(&own)
			})
		})
	}
	run("prometheus-dies", func(s *stack) { alertsAndSilencePageTodaysHolder(s, doomed) })
	for name, tell := range stories {
		run(name, func(s *stack) { tell(beginStory(s, name)) })
	}
	running.Wait()
}

func alertsAndSilencePageTodaysHolder(s *stack, prometheus *sandbox.Process) {
	t := s.t
	s.awaitSource("True")
	first := s.deadmanSwitch().LastHeartbeat
	require.NotZero(t, first, "the heartbeat has not armed the switch")

	s.await("two incidents", playground.Patience, func(c *assert.CollectT) {
		var titles []string
		for _, incident := range s.incidentsOf("payments") {
			titles = append(titles, incident.Title)
		}
		assert.ElementsMatch(c, []string{"CardsDeclined", "LedgerDown"}, titles)
	})
	s.await("a second heartbeat", switchTimeout, func(c *assert.CollectT) {
		assert.Greater(c, s.deadmanSwitch().LastHeartbeat, first)
	})
	require.Len(t, s.incidentsOf("payments"), 2, "only the two critical alerts may open incidents")

	prometheus.Kill()
	s.await("the switch to fire", switchTimeout+playground.Patience, func(c *assert.CollectT) {
		assert.NotZero(c, s.deadmanSwitch().IncidentID)
	})
	s.awaitSource("False")

	incidents := s.incidentsOf("payments")
	require.Len(t, incidents, 3)
	assert.Equal(t, s.deadmanSwitch().ID, incidents[2].SwitchID)
	for _, incident := range incidents {
		require.NotEmpty(t, incident.Pages, incident.Title)
		assert.Equal(t, pageForHolder(incident.OpenedAt), incident.Pages[0], incident.Title)
		t.Logf("%q paged %s", incident.Title, incident.Pages[0].Username)
	}
}

// pageForHolder works from the rotation in 04-onboard-a-team.yaml, and not from the days that the operator wrote.
func pageForHolder(at time.Time) faketerdut.Page {
	rotation := []faketerdut.Page{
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
	core                corev1client.CoreV1Interface
	alertmanagerAddress string
}

func startStack(t *testing.T) *stack {
	ctx := t.Context()
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: 2 * time.Second, WithMonitoringCRDs: true, Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })
	core, err := corev1client.NewForConfig(p.Config)
	require.NoError(t, err)
	s := &stack{Playground: p, t: t, core: core}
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

func (s *stack) deadmanSwitch() faketerdut.Switch {
	return s.Terdut.Snapshot().Team("payments").Switches[0]
}

// incidentsOf includes those that have been resolved.
func (s *stack) incidentsOf(team string) []faketerdut.Incident {
	state := s.Terdut.Snapshot()
	id := state.Team(team).ID
	return slices.DeleteFunc(state.Incidents, func(incident faketerdut.Incident) bool { return incident.TeamID != id })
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
