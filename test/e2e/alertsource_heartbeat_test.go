package e2e

import (
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const alertsRoute = "/api/alerts"

func (w *world) awaitSilent(f family) {
	w.t.Helper()
	found := w.awaitCondition(f.source, v1alpha1.ConditionActive, v1alpha1.ReasonInactive, "no heartbeat within 5m", "childLabels", "matcher strategy")
	equal(w.t, "Active", found.Status, metav1.ConditionFalse)
}

func TestActiveFollowsTheSourcesOwnHeartbeatAndLeavesReadyAlone(t *testing.T) {
	w := newWorld(t)
	f, other := w.readyFamily(), w.family("payments", "loki")
	w.apply(other.source)
	w.refresh(other.children()...)

	sendWebhook(t, other.url(), other.heartbeat())
	w.awaitActive(other.source)
	w.terdut.awaitReads(alertsRoute, 2)
	w.awaitSilent(f)

	sendWebhook(t, f.url(), f.heartbeat())
	w.awaitActive(f.source)
	w.terdut.age(5 * time.Minute)
	w.awaitSilent(f)
	equal(t, "Ready", ready(f.source).Status, metav1.ConditionTrue)

	w.terdut.Inject(faketerdut.Fault{Route: alertsRoute, Status: http.StatusNotFound, Body: "404 page not found"})
	unknown := w.awaitCondition(f.source, v1alpha1.ConditionActive, v1alpha1.ReasonUnsupported, "Cannot tell")
	equal(t, "Active", unknown.Status, metav1.ConditionUnknown)
	equal(t, "Ready", ready(f.source).Status, metav1.ConditionTrue)
}

func TestOfThreeClustersWithTheSameManifestsOnlyTheDeadOnesSwitchFires(t *testing.T) {
	w := newWorld(t, unconnected, withoutDriftChecks)
	w.create(w.terdut.secret, w.terdut.binding)

	// One API server plays the clusters in turn, and each leaves its part of Terdut behind.
	clusters := map[string]family{}
	for _, name := range []string{"eu", "us", "asia"} {
		team, f := w.team("payments"), w.family("payments", "prometheus")
		w.terdut.server.Spec.ClusterName, f.source.Spec.DeletionPolicy = name, v1alpha1.DeletionPolicyOrphan
		w.apply(w.terdut.server, team, f.source)
		w.refresh(f.children()...)
		w.remove(f.source)
		w.remove(append(f.children(), team, w.terdut.server)...)
		clusters[name] = f
	}
	beat := func(names ...string) {
		for _, name := range names {
			sendWebhook(t, clusters[name].url(), clusters[name].heartbeat())
		}
	}

	beat("eu", "us", "asia")
	w.terdut.age(3 * time.Minute)
	beat("eu", "asia")
	equal(t, "the incidents", w.terdut.openIncidents(), nil)
	w.terdut.age(3 * time.Minute)
	beat("eu", "asia")
	equal(t, "the incidents", w.terdut.openIncidents(), []string{"payments: us/" + w.namespace + "/prometheus-heartbeat"})
}
