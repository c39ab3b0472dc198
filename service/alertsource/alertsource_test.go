package alertsource

import (
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

const (
	applied = v1alpha1.ReasonApplied
	waiting = v1alpha1.ReasonChildNotReady
	create  = "POST /api/teams/1/integrations"
	revoke  = "DELETE /api/teams/1/integrations/"

	theSecret         = "Secret/prometheus-webhook"
	theRoute          = "AlertmanagerConfig/prometheus"
	theHeartbeatRoute = "AlertmanagerConfig/prometheus-heartbeat"
	theRule           = "PrometheusRule/prometheus-heartbeat"
	theSwitch         = "TerdutDeadmanSwitch/prometheus-heartbeat"
)

type source = *v1alpha1.TerdutAlertSource

func newSource() source {
	return &v1alpha1.TerdutAlertSource{ObjectMeta: metav1.ObjectMeta{Namespace: "pay", Name: "prometheus", UID: "11111111-2222", Generation: 1}}
}

// The fixture never sets observedGeneration, so no plan uses the cache, which a servicetest.Cluster does not keep up to date.
func newFixture(t *testing.T) (*servicetest.Fixture[source], *servicetest.Cluster) {
	obj := newSource()
	cluster := servicetest.NewCluster(t, Parent(obj))
	f := servicetest.New(t, New(cluster.Stores()), obj, &obj.Status.ManagedStatus)
	f.ExtendRecord = ExtendRecord
	return f, cluster
}

// newFixtureWithChildren has applied a source with a route and a heartbeat.
func newFixtureWithChildren(t *testing.T) (*servicetest.Fixture[source], *servicetest.Cluster) {
	f, cluster := newFixture(t)
	f.Object.Spec.Route, f.Object.Spec.Heartbeat = &v1alpha1.Route{}, &v1alpha1.Heartbeat{Timeout: "5m"}
	f.Ensure(waiting, create)
	cluster.Wrote("POST "+theSecret, "POST "+theSwitch, "POST "+theHeartbeatRoute, "POST "+theRoute)

	servicetest.Edit(cluster, theSwitch, func(s *v1alpha1.TerdutDeadmanSwitch) {
		s.Finalizers, s.Status.SwitchID, s.Status.ObservedGeneration = []string{"test"}, 1, s.Generation
		s.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	})
	f.Ensure(applied)
	cluster.Wrote("POST " + theRule)
	return f, cluster
}

func TestTheRuleIsMadeOnlyOnceTheSwitchIsInTerdut(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	f.Ensure(applied)
	cluster.Wrote()
}

func TestTheHeartbeatsRouteAndSwitchArePrunedOnlyOnceTheRuleIsGone(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	servicetest.Edit(cluster, theRule, func(r *monitoringv1.PrometheusRule) { r.Finalizers = []string{"test"} })
	f.Object.Spec.Heartbeat = nil
	f.Ensure(waiting)
	cluster.Wrote("DELETE " + theRule)

	cluster.Remove(theRule)
	f.Ensure(waiting)
	cluster.Wrote("DELETE "+theHeartbeatRoute, "PUT "+theSwitch, "DELETE "+theSwitch)
	servicetest.Edit(cluster, theSwitch, func(s *v1alpha1.TerdutDeadmanSwitch) {
		servicetest.Equal(t, "the switch's policy", s.Spec.DeletionPolicy, v1alpha1.DeletionPolicyDelete)
	})

	cluster.Remove(theSwitch)
	f.Ensure(applied)
	cluster.Wrote()
}

func TestPruningWaitsForTheSwitchAndTellsItWhetherItsHeartbeatCanStillArrive(t *testing.T) {
	for _, keyRevoked := range []bool{true, false} {
		f, cluster := newFixtureWithChildren(t)
		s := f.Service.(*Service)
		prune := func(scope converge.Scope) error { return s.Prune(t.Context(), scope, f.Object, keyRevoked) }
		f.Call(waiting, nil, prune)
		cluster.Wrote("DELETE "+theRule, "DELETE "+theRoute, "DELETE "+theSecret, "DELETE "+theHeartbeatRoute, "PUT "+theSwitch, "DELETE "+theSwitch)
		servicetest.Edit(cluster, theSwitch, func(sw *v1alpha1.TerdutDeadmanSwitch) {
			servicetest.Equal(t, "the annotation", sw.Annotations[deadman.AnnotationKeyRevoked] != "", keyRevoked)
		})

		cluster.Remove(theSwitch)
		f.Call(applied, nil, prune)
	}
}

func TestASwitchThatIsDeletedWhileItIsWantedStaysInTerdut(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	servicetest.Edit(cluster, theSwitch, func(sw *v1alpha1.TerdutDeadmanSwitch) { sw.DeletionTimestamp = new(metav1.Now()) })
	f.Ensure(waiting)
	servicetest.Edit(cluster, theSwitch, func(sw *v1alpha1.TerdutDeadmanSwitch) {
		servicetest.Equal(t, "the switch's policy", sw.Spec.DeletionPolicy, v1alpha1.DeletionPolicyOrphan)
	})
}

func TestAKeyIsRevokedByItsRecordAfterACrashAndWithoutItsSecret(t *testing.T) {
	f, cluster := newFixture(t)
	f.Ensure(applied, create)
	f.Crash()
	cluster.Remove(theSecret)
	f.Delete(applied, revoke+"1")
}

func TestASwitchThatIsTakenOverExpectsBothHeartbeatsUntilTheReload(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	expectMatcher := func(reason, want string) {
		t.Helper()
		f.Ensure(reason)
		servicetest.Edit(cluster, theSwitch, func(sw *v1alpha1.TerdutDeadmanSwitch) {
			servicetest.Equal(t, "the matcher", sw.Spec.Matcher, want)
			sw.Status.ObservedGeneration = sw.Generation
		})
	}
	const either = "alertname=TerdutHeartbeat,namespace=pay,terdut_source=prometheus"
	f.Object.UID, f.Object.CreationTimestamp.Time, f.Object.Status = "33333333-4444", f.Now, v1alpha1.TerdutAlertSourceStatus{}
	servicetest.Edit(cluster, "TerdutAlertSource/prometheus", func(stored source) { stored.UID = f.Object.UID })
	expectMatcher(waiting, either)
	servicetest.Equal(t, "the next reconcile", f.Result.RequeueAt, f.Now.Add(deadman.ReloadTime))
	f.Wait(deadman.ReloadTime - time.Second)
	expectMatcher(applied, either)
	f.Wait(time.Second)
	expectMatcher(waiting, either+",terdut_source_uid=33333333-4444")
	servicetest.Equal(t, "the events", f.Events, []string{`Updated: Updated TerdutDeadmanSwitch "prometheus-heartbeat"`})
}
