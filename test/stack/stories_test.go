//go:build stack

package stack

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

// longestStory leaves time for a reload, and then for a switch to fire.
const longestStory = reloadDelay + switchTimeout + playground.Patience

// Each story has a namespace and a team of its name, and begins when the heartbeat of its source `old` has arrived.
var stories = map[string]func(story){
	"renamed": func(s story) {
		s.deleteOld("foreground") // As Argo CD prunes, before it applies.
		s.apply(source(s.name, "new", s.name, ""))
		s.expectQuietReplacement()
	},
	"moved": func(s story) {
		s.apply(source(annex, "old", s.name, ""))
		s.deleteOld("background")
		s.expectQuietReplacement()
	},
	"secret-taken-over": func(s story) {
		s.deleteOld("foreground")
		s.apply(source(s.name, "new", s.name, "secretName: old-webhook"))
		s.expectOldURLToPage()
	},
	"secret-waited-for": func(s story) {
		s.apply(source(s.name, "new", s.name, "secretName: old-webhook"))
		s.deleteOld("background")
		s.expectOldURLToPage()
	},
	"team-changed": func(s story) {
		s.patchOld(fmt.Sprintf(`{"teamRef": {"name": %q, "namespace": %[1]q}}`, annex))
		s.awaitSwitches(s.name, 0)
		s.awaitHeartbeatAfter(annex, time.Now())
		assert.Empty(s.t, s.incidentsOf(s.name))
		assert.Empty(s.t, s.incidentsOf(annex))
	},
	"orphan-taken-over": func(s story) {
		s.patchOld(`{"deletionPolicy": "Orphan"}`)
		s.kubectl("delete", "-n", s.name, "terdutalertsource/old")
		s.apply(source(s.name, "old", s.name, ""))
		s.expectQuietReplacement()
	},
	"heartbeat-removed": func(s story) {
		s.patchOld(`{"heartbeat": null}`)
		s.awaitOldHeartbeatUnrouted()
		s.awaitSwitches(s.name, 0)
		assert.Empty(s.t, s.incidentsOf(s.name))
	},
	"key-replaced": func(s story) {
		s.kubectl("delete", "-n", s.name, "secret/old-webhook")
		s.awaitHeartbeatAfter(s.name, time.Now().Add(reloadDelay+time.Minute))
		assert.Empty(s.t, s.incidentsOf(s.name))
	},
	"silenced-whole": func(s story) {
		s.silence(`namespace="payments"`)
		s.awaitIncidents("No heartbeat: " + s.name + "/old-heartbeat")
	},
	"silenced-by-recipe": func(s story) {
		recipe := regexp.MustCompile(`amtool silence add .*`).FindString(s.read("../../docs/recipes.md"))
		s.silence(recipe)
		s.fire("a")
		s.awaitHeartbeatAfter(s.name, time.Now().Add(switchTimeout))
		assert.Empty(s.t, s.incidentsOf(s.name))
	},
	cronJobStory: func(s story) {
		s.awaitIncidents("No heartbeat: " + s.name + "/old-heartbeat")
	},
	// One Alertmanager plays two clusters in turn: one without a clusterName, and one with.
	clustersStory: func(s story) {
		s.fire("in-europe")
		s.awaitIncidents("PodDown")
		s.kubectl("patch", "terdutserver/second", "--type=merge", "-p", `{"spec": {"clusterName": "prod-us"}}`)
		s.await("the other cluster's route", longestStory, func(c *assert.CollectT) { assert.Contains(c, s.loadedConfig(c), "prod-us") })
		s.fire("in-america")
		s.awaitIncidents("PodDown", "PodDown")
	},
}

const (
	cronJobStory  = "cronjob-never-succeeds"
	clustersStory = "two-clusters"
	// annex is a namespace and a team to move to.
	annex = "annex"
)

func source(namespace, name, team, more string) string {
	return fmt.Sprintf(`
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: %s, namespace: %s}
spec:
  teamRef: {name: %s, namespace: %[3]s}
  childLabels: {release: stories}
  route: {groupWait: 0s, groupInterval: 5s}
  heartbeat:
    timeout: %s
  %s
`, name, namespace, team, switchTimeout, more)
}

func (s *stack) applyStories() {
	var cronJob v1alpha1.TerdutAlertSource
	require.NoError(s.t, yaml.Unmarshal([]byte(s.read("../../manifests/examples/14-nightly-cronjob.yaml")), &cronJob))
	surroundings := func(name, server string) string {
		return strings.NewReplacer("${STORY}", name, "${SERVER}", server).Replace(s.read("testdata/story.yaml"))
	}

	manifests := []string{strings.ReplaceAll(s.read("testdata/stories.yaml"), "${ENDPOINT}", s.Endpoint()), surroundings(annex, "default")}
	for name := range stories {
		server, more := "default", ""
		switch name {
		case clustersStory:
			server = "second"
		case cronJobStory:
			more = fmt.Sprintf("  expr: %q", cronJob.Spec.Heartbeat.Expr)
		}
		manifests = append(manifests, surroundings(name, server), source(name, "old", name, more))
	}
	s.apply(strings.Join(manifests, "---\n"))
	require.NoError(s.t, s.AwaitReady(s.t.Context()))
}

type story struct {
	*stack
	name string
	// oldUID is in the labels of the first heartbeat.
	oldUID string
}

func beginStory(stack *stack, name string) story {
	s := story{stack: stack, name: name}
	s.awaitHeartbeatAfter(name, time.Time{})
	_, s.oldUID, _ = strings.Cut(s.Terdut.Snapshot().Team(name).Switches[0].Matcher, "terdut_source_uid=")
	return s
}

func (s story) deleteOld(cascade string) {
	s.kubectl("delete", "-n", s.name, "terdutalertsource/old", "--wait=false", "--cascade="+cascade)
}

func (s story) patchOld(spec string) {
	s.kubectl("patch", "-n", s.name, "terdutalertsource/old", "--type=merge", "-p", `{"spec": `+spec+`}`)
}

// expectQuietReplacement waits until the team has one switch, which only the new heartbeat can have fed.
func (s story) expectQuietReplacement(incidents ...string) {
	s.awaitOldHeartbeatUnrouted()
	reloaded := time.Now()
	s.awaitSwitches(s.name, 1)
	s.awaitHeartbeatAfter(s.name, reloaded)
	assert.Equal(s.t, incidents, s.titles())
}

// expectOldURLToPage fires an alert once the Secret has the new key, and before Alertmanager can know of that.
func (s story) expectOldURLToPage() {
	s.awaitSwitches(s.name, 2)
	s.fire("a")
	s.awaitIncidents("PodDown")
	assert.Contains(s.t, s.loadedConfig(s.t), s.oldUID, "the page had to wait for the reload")
	s.expectQuietReplacement("PodDown")
}

func (s story) awaitOldHeartbeatUnrouted() {
	s.await("Alertmanager to reload", longestStory, func(c *assert.CollectT) { assert.NotContains(c, s.loadedConfig(c), s.oldUID) })
}

func (s story) awaitSwitches(team string, count int) {
	s.await(fmt.Sprint(count, " switch(es)"), longestStory, func(c *assert.CollectT) {
		assert.Len(c, s.Terdut.Snapshot().Team(team).Switches, count)
	})
}

func (s story) awaitHeartbeatAfter(team string, moment time.Time) {
	s.await("a heartbeat", max(0, time.Until(moment))+playground.Patience, func(c *assert.CollectT) {
		switches := s.Terdut.Snapshot().Team(team).Switches
		require.Len(c, switches, 1)
		assert.Greater(c, switches[0].LastHeartbeat, moment)
	})
}

func (s story) awaitIncidents(titles ...string) {
	s.await(fmt.Sprint("the incidents ", titles), longestStory, func(c *assert.CollectT) { assert.Equal(c, titles, s.titles()) })
}

func (s story) titles() (titles []string) {
	for _, incident := range s.incidentsOf(s.name) {
		titles = append(titles, incident.Title)
	}
	return titles
}

func (s story) loadedConfig(t require.TestingT) string {
	status, err := call(s.t.Context(), http.MethodGet, "http://"+s.alertmanagerAddress+"/api/v2/status", "")
	require.NoError(t, err)
	return status
}

// fire tells Alertmanager of an alert in the story's namespace, as Prometheus would.
func (s story) fire(pod string) {
	s.post("alerts", `[{"labels": {"alertname": "PodDown", "namespace": %q, "pod": %q}, "endsAt": %q}]`, s.name, pod, inAnHour())
}

// silence takes the matchers in a text that speaks of the namespace payments, and applies them to the story's.
func (s story) silence(text string) {
	var matchers []json.RawMessage
	for _, parts := range regexp.MustCompile(`(\w+)(!?)=("\w+")`).FindAllStringSubmatch(text, -1) {
		value := strings.Replace(parts[3], "payments", s.name, 1)
		matchers = append(matchers, fmt.Appendf(nil, `{"name": %q, "value": %s, "isEqual": %t, "isRegex": false}`, parts[1], value, parts[2] == ""))
	}
	list, err := json.Marshal(matchers)
	require.NoError(s.t, err)
	s.post("silences", `{"matchers": %s, "startsAt": %q, "endsAt": %q, "createdBy": "test", "comment": "maintenance"}`,
		list, time.Now().Format(time.RFC3339), inAnHour())
}

func inAnHour() string { return time.Now().Add(time.Hour).Format(time.RFC3339) }

func (s story) post(resource, format string, args ...any) {
	_, err := call(s.t.Context(), http.MethodPost, "http://"+s.alertmanagerAddress+"/api/v2/"+resource, fmt.Sprintf(format, args...))
	require.NoError(s.t, err)
}

func (s *stack) apply(manifest string) {
	s.t.Helper()
	_, err := s.Kubectl(s.t.Context(), manifest, "apply", "--validate=strict", "-f", "-")
	require.NoError(s.t, err)
}

func (s *stack) read(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(s.t, err)
	return string(text)
}
