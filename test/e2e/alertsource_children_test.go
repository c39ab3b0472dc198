package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func TestChildrenCarryTheirParentsLabelsAndKeepOtherPeoples(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	expectLabels := func(childLabels map[string]v1alpha1.LabelValue, want map[string]string) {
		t.Helper()
		w.edit(f.source, func() { f.source.Spec.ChildLabels = childLabels })
		w.awaitReady(f.source)
		maps.Copy(want, map[string]string{
			"terdut.ryuvia.com/managed":          "true",
			"terdut.ryuvia.com/parent-type":      "TerdutAlertSource",
			"terdut.ryuvia.com/parent-name":      "prometheus",
			"terdut.ryuvia.com/parent-namespace": w.namespace,
		})
		roles := map[client.Object]string{f.route: "alerts", f.beatRoute: "heartbeat"}
		for _, child := range f.children() {
			w.refresh(child)
			want := maps.Clone(want)
			if role := roles[child]; role != "" {
				want["terdut.ryuvia.com/role"] = role
			}
			equal(t, describe(child)+"'s labels", child.GetLabels(), want)
			equal(t, describe(child)+" is the source's", metav1.IsControlledBy(child, f.source), true)
		}
	}

	expectLabels(map[string]v1alpha1.LabelValue{"release": "old", "tier": "1"}, map[string]string{"release": "old", "tier": "1"})
	for _, child := range f.children() {
		w.edit(child, func() { child.GetLabels()["backup"] = "daily" })
	}
	expectLabels(map[string]v1alpha1.LabelValue{"release": "new"}, map[string]string{"release": "new", "backup": "daily"})
	w.terdut.expectWrites()
}

func TestAChangedOrDeletedChildIsRestoredAtOnce(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	route, rule, deadman := f.route.DeepCopy().Spec, f.rule.DeepCopy().Spec, f.deadman.Spec
	awaitRestored := func() {
		t.Helper()
		w.await(f.route, "to be restored", func() bool { return difference(f.route.Spec, route) == "" })
		w.await(f.rule, "to be restored", func() bool { return difference(f.rule.Spec, rule) == "" })
		w.await(f.deadman, "to be restored", func() bool { return f.deadman.DeletionTimestamp == nil && f.deadman.Spec == deadman })
		w.awaitReady(f.deadman, f.source)
	}

	w.edit(f.route, func() { f.route.Spec.Route.Matchers = nil })
	w.edit(f.rule, func() { f.rule.Spec.Groups[0].Rules[0].Expr = intstr.FromString("vector(0) > 1") })
	w.edit(f.deadman, func() { f.deadman.Spec.Suspend = true })
	awaitRestored()
	w.awaitEvent(f.source, "DriftRepaired")

	// Without its labels a child drops out of the operator's sight, and without its owner out of the collector's.
	for _, child := range f.children() {
		labels := maps.Clone(child.GetLabels())
		w.edit(child, func() { child.SetLabels(nil) })
		w.await(child, "to get its labels back", func() bool { return maps.Equal(child.GetLabels(), labels) })
		w.edit(child, func() { child.SetOwnerReferences(nil) })
		w.await(child, "to get its owner back", func() bool { return metav1.IsControlledBy(child, f.source) })
	}
	w.terdut.expectWrites()

	w.delete(f.route, f.rule, f.deadman)
	awaitRestored()
	w.terdut.expectRoutes(deleteSwitch, createSwitch)
}

func TestAChildEditedAgainRightAfterItsRepairIsRepairedAgain(t *testing.T) {
	w := newWorld(t, withoutOperator, withoutDriftChecks)
	// The reply to a repair is held back until the second edit has been made.
	editedAgain := make(chan struct{})
	w.startOperator(w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/prometheusrules/") {
			reply = heldReply{reply, editedAgain, r.Context().Done()}
		}
		apiServer.ServeHTTP(reply, r)
	})...)
	f := w.readyFamily()
	restored := func() bool { return len(f.rule.Spec.Groups) == 1 }

	w.edit(f.rule, func() { f.rule.Spec.Groups = nil })
	w.await(f.rule, "to be restored", restored)
	w.edit(f.rule, func() { f.rule.Spec.Groups = nil })
	close(editedAgain)
	w.await(f.rule, "to be restored again", restored)
	w.awaitReady(f.source)
}

func TestAChildThatKubernetesFailsToStoreLeavesTheSourceNotReady(t *testing.T) {
	w := newWorld(t, withoutOperator, withoutDriftChecks)
	var webhookDown atomic.Bool
	w.startOperator(w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if webhookDown.Load() && r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/prometheusrules") {
			http.Error(reply, "failed calling webhook", http.StatusInternalServerError)
			return
		}
		apiServer.ServeHTTP(reply, r)
	})...)
	f := w.readyFamily()

	webhookDown.Store(true)
	w.delete(f.rule)
	w.awaitReason(f.source, v1alpha1.ReasonServerError, "PrometheusRule", "failed calling webhook")
	webhookDown.Store(false)
	w.awaitReady(f.source)
	w.refresh(f.rule)
}

// heldReply reaches its client only once it is released.
type heldReply struct {
	http.ResponseWriter
	released, abandoned <-chan struct{}
}

func (h heldReply) WriteHeader(status int) {
	select {
	case <-h.released:
	case <-h.abandoned:
	}
	h.ResponseWriter.WriteHeader(status)
}

func TestChildrenAreWrittenOnlyOnADifference(t *testing.T) {
	w := newWorld(t, withoutOperator)
	api := w.logKubeRequests()
	w.startOperator()
	w.readyFamily()
	api.awaitSilence(w.terdut)

	w.restartOperator()
	w.terdut.awaitReads(integrationsRoute, 3)
	equal(t, "the writes to Kubernetes", api.takeWrites(), nil)
	w.terdut.expectWrites()
}

func TestTheSwitchComesBeforeTheRuleAndGoesAfterIt(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	f := w.family("payments", "prometheus")
	refuse := func(method, route string) (relent func()) {
		return w.terdut.Inject(faketerdut.Fault{Method: method, Route: route, Status: http.StatusForbidden, Body: `{"error":"not today"}`})
	}
	expectChildren := func(want ...client.Object) {
		t.Helper()
		equal(t, "the children", described(w.generated()...), described(want...))
	}

	// A heartbeat that no switch expects would open an incident. The source says what its child says.
	relent := refuse(http.MethodPost, switchesRoute)
	w.create(f.source)
	w.awaitReason(f.source, v1alpha1.ReasonUnauthorized, f.deadman.Name, "not today")
	expectChildren(f.secret, f.route, f.beatRoute, f.deadman)
	relent()
	w.awaitReady(f.source)
	expectChildren(f.children()...)

	// A rule that lingers, here behind someone's finalizer, is still sending.
	w.edit(f.rule, func() { f.rule.Finalizers = []string{"example.com/audit"} })
	w.edit(f.source, func() { f.source.Spec.Heartbeat = nil })
	w.await(f.rule, "to be deleted", func() bool { return f.rule.DeletionTimestamp != nil })
	w.await(f.source, "to be looked at", func() bool { return ready(f.source).Reason != "" })
	equal(t, "the number of switches while the rule is there", len(w.terdut.team("payments").Switches), 1)
	w.refresh(f.deadman)
	equal(t, "the switch's deletion", f.deadman.DeletionTimestamp, nil)

	relent = refuse(http.MethodDelete, switchesRoute+"/{id}")
	w.edit(f.rule, func() { f.rule.Finalizers = nil })
	w.awaitReason(f.source, v1alpha1.ReasonDeleteFailed, f.deadman.Name, "not today")
	expectChildren(f.secret, f.route, f.deadman)
	relent()
	w.awaitReady(f.source)
	expectChildren(f.secret, f.route)
	equal(t, "the switches", w.terdut.team("payments").Switches, nil)
	equal(t, "Active", condition(f.source, v1alpha1.ConditionActive), metav1.Condition{})

	w.edit(f.source, func() { f.source.Spec.Route = nil })
	w.awaitReady(f.source)
	expectChildren(f.secret)
}

func TestTheHeartbeatsSettingsAndASuspensionReachItsSwitch(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	held := func() faketerdut.Switch { return w.terdut.team("payments").Switches[0] }
	equal(t, "the default timeout", held().TimeoutSeconds, 300)

	matcher := "terdut_source_uid=" + string(f.source.UID)
	w.edit(f.source, func() {
		f.source.Spec.Heartbeat = &v1alpha1.Heartbeat{Timeout: "1h", Severity: "Warning", Matcher: matcher}
	})
	w.awaitReady(f.source)
	equal(t, "the matcher and severity", []string{held().Matcher, held().Severity}, []string{matcher, "warning"})
	equal(t, "the timeout", held().TimeoutSeconds, 3600)
	w.terdut.expectRoutes(updateSwitch)

	until := v1alpha1.Timestamp(time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339))
	w.edit(f.source, func() { f.source.Spec.Suspend, f.source.Spec.Heartbeat.PauseUntil = true, until })
	w.awaitReason(f.source, v1alpha1.ReasonSuspended, "would")
	w.refresh(f.deadman)
	equal(t, "the switch is suspended", f.deadman.Spec.Suspend, true)
	w.terdut.expectWrites()

	w.edit(f.source, func() { f.source.Spec.Suspend = false })
	w.awaitReady(f.source)
	w.awaitReason(f.deadman, v1alpha1.ReasonApplied, "paused until "+string(until))
	w.terdut.expectRoutes(updateSwitch)
}

func TestWhatPrometheusOperatorWouldDropInSilenceIsInvalid(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	version := f.route.ResourceVersion

	w.edit(f.source, func() {
		f.source.Spec.Route.Matchers[0].MatchType, f.source.Spec.Route.Matchers[0].Value = "=~", "crit("
	})
	w.awaitReason(f.source, v1alpha1.ReasonInvalidSpec, "spec.route.matchers[0].value")
	w.edit(f.source, func() {
		f.source.Spec.Route, f.source.Spec.ChildLabels = nil, map[string]v1alpha1.LabelValue{"my release": "monitoring"}
	})
	w.awaitReason(f.source, v1alpha1.ReasonInvalidSpec, `spec.childLabels["my release"]`)

	w.refresh(f.route)
	equal(t, "the version of the route", f.route.ResourceVersion, version)
}

func TestAnObjectThatIsNotOursIsNeitherOverwrittenNorDeleted(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	// Each source finds another of its five names taken.
	var families []family
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		families = append(families, w.family("payments", name))
	}
	families[0].secret.Data = map[string][]byte{"url": []byte("theirs")}
	families[4].deadman.Spec = w.deadmanSwitch("payments", "theirs").Spec
	w.apply(families[4].deadman)
	w.create(families[0].secret, families[1].route, families[2].beatRoute, families[3].rule)

	for i, f := range families {
		w.create(f.source)
		w.awaitReason(f.source, v1alpha1.ReasonConflict, kindOf(f.children()[i]), f.children()[i].GetName())
	}
	equal(t, "the number of keys, of which none is made without a Secret to hold it", len(w.terdut.webhookURLs()), 4)

	for i, f := range families {
		theirs := f.children()[i]
		version := theirs.GetResourceVersion()
		w.remove(f.source)
		w.refresh(theirs)
		equal(t, "the version of "+describe(theirs), theirs.GetResourceVersion(), version)
	}
	equal(t, "the working URLs", w.terdut.webhookURLs(), nil)

	f := families[0]
	w.create(f.source)
	w.awaitReason(f.source, v1alpha1.ReasonConflict)
	w.remove(f.secret)
	w.awaitReady(f.source)
}

func TestACopyOfAChildIsAConflictOnlyInItsOwnNamespace(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	copyIn := func(namespace string) client.Object {
		return &monitoringv1alpha1.AlertmanagerConfig{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "copy", Labels: f.route.Labels}}
	}
	far, near := copyIn(w.addNamespace("far")), copyIn(w.namespace)

	w.create(far, near)
	w.awaitReason(f.source, v1alpha1.ReasonConflict, "more than one AlertmanagerConfig", ": copy, prometheus;")
	w.remove(near)
	w.awaitReady(f.source)

	w.remove(f.source)
	equal(t, "what is left", described(w.generated()...), described(far))
}

func TestSourcesWithTheLongestNamesKeepTheirChildrenApart(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	w.readyTeam("payments")
	// The dots fall where the names of children and the label are cut.
	stem := strings.Repeat("a", 51) + "." + strings.Repeat("b", 179) + ".b." + strings.Repeat("c", 18)
	one, two := w.family("payments", stem+"1").source, w.family("payments", stem+"2").source
	equal(t, "the length of a name", len(one.Name), 253)

	w.apply(one, two)
	equal(t, "the number of children", len(w.generated()), 10)
	w.remove(one)
	for _, child := range w.generated() {
		equal(t, describe(child)+" is the other's", metav1.IsControlledBy(child, two), true)
	}
	team := w.terdut.team("payments")
	equal(t, "the children, keys and switches left", []int{len(w.generated()), len(team.Integrations), len(team.Switches)}, []int{5, 1, 1})
}

func TestOrphanedChildrenKeepAlertsFlowingUntilANewSourceTakesThemOver(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	url := f.url()

	// Without waiting in between, as when one commit does both.
	w.edit(f.source, func() { f.source.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan })
	w.remove(f.source)
	for _, child := range f.children() {
		w.refresh(child)
		equal(t, describe(child)+"'s owners", child.GetOwnerReferences(), nil)
	}
	sendWebhook(t, url, f.heartbeat())
	equal(t, "the incidents", w.terdut.openIncidents(), nil)
	w.terdut.expectWrites()

	heir := w.family("payments", "prometheus")
	w.apply(heir.source)
	w.refresh(heir.secret)
	equal(t, "the URL", heir.url(), url)
	w.remove(heir.source)
	w.terdut.expectRoutes(updateSwitch, deleteSwitch, deleteIntegration)
	equal(t, "the children", w.generated(), nil)
}

// Argo CD prunes in the foreground, where the garbage collector takes the children without waiting for any finalizer.
func TestOrphanAlsoHoldsForADeletionInTheForeground(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	w.edit(f.source, func() { f.source.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan })
	w.awaitReady(f.source)

	w.stopOperator() // So that it cannot win the race by luck.
	must(t, kube.Delete(t.Context(), f.source, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	if !cluster.HasControllers {
		w.delete(slices.DeleteFunc(w.generated(), func(child client.Object) bool { return !metav1.IsControlledBy(child, f.source) })...)
		w.edit(f.source, func() { f.source.Finalizers = []string{finalizerOf(f.source)} })
	}
	w.await(f.source, "to be done with by the collector", func() bool { return len(f.source.Finalizers) == 1 })
	w.startOperator()
	w.awaitGone(f.source)
	equal(t, "the children", described(w.generated()...), described(f.children()...))
}

func TestASwitchOutlivesItsNamespaceAndFires(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	sendWebhook(t, f.url(), f.heartbeat())

	w.deleteNamespace()
	w.terdut.expectWrites()
	w.terdut.age(5 * time.Minute)
	equal(t, "the incidents", w.terdut.openIncidents(), []string{"payments: " + w.namespace + "/prometheus-heartbeat"})
}
