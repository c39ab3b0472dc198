package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// deleteNamespace deletes the world's namespace, and waits until the objects in it are gone.
func (w *world) deleteNamespace() {
	w.t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}}
	contents := slices.DeleteFunc(w.terdutObjects(w.t.Context()), func(o client.Object) bool { return o.GetNamespace() != w.namespace })
	w.delete(namespace)
	if !cluster.HasControllers { // Do the namespace controller's work.
		w.delete(contents...)
	}
	w.awaitGone(contents...)
}

func TestDeletingANamespaceLeavesTerdutAloneThoughOthersShareItsTeam(t *testing.T) {
	all := newTroupe(t, withoutDriftChecks)
	shop := all.addNamespace("shop")
	all.payments.Spec.DeletionPolicy, all.payments.Spec.AllowedNamespaces = v1alpha1.DeletionPolicyDelete, []string{shop}
	all.applyAll()
	guest, paused := all.deadmanSwitch("payments", "guest"), all.deadmanSwitch("payments", "paused")
	guest.Namespace, guest.Spec.TeamRef.Namespace = shop, all.namespace
	paused.Spec.PauseUntil = v1alpha1.Timestamp(time.Now().Add(time.Hour).Format(time.RFC3339))
	all.apply(guest, paused, all.family("payments", "prometheus").source)
	all.terdut.takeWrites()

	all.deleteNamespace()
	all.terdut.expectWrites()
	says(t, "the log", all.operator.Log(), "Its namespace is being deleted", "in the middle of a pause, so its timeout in Terdut stays at 1h1")
	all.awaitReason(guest, v1alpha1.ReasonTeamNotFound)
}

// Kubernetes empties a namespace in no fixed order, so a source may see its switch go first.
func TestAGeneratedSwitchIsKeptForItsReplacementOnlyIfThatCanBeMade(t *testing.T) {
	w := newWorld(t, waitingForSuccessors(never), withoutOperator)
	var terminating atomic.Bool
	intercepted := w.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if terminating.Load() && r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/terdutdeadmanswitches") {
			http.Error(reply, "the namespace is being terminated", http.StatusForbidden)
			return
		}
		apiServer.ServeHTTP(reply, r)
	})
	w.startOperator(intercepted...)
	f := w.readyFamily()

	first := f.deadman.UID
	w.delete(f.deadman)
	w.await(f.deadman, "to be replaced", func() bool { return f.deadman.UID != first && ready(f.deadman).Status == metav1.ConditionTrue })
	w.terdut.expectWrites()

	terminating.Store(true)
	w.delete(f.deadman)
	w.awaitReason(f.source, v1alpha1.ReasonRejected)
	w.stopOperator()
	w.settings.successorWait = 0
	w.startOperator(intercepted...)
	w.awaitGone(f.deadman)
	w.terdut.expectRoutes(deleteSwitch)
}

func TestADeletionWaitsWhileKubernetesCannotSayWhatIsBeingDeleted(t *testing.T) {
	all := newTroupe(t, withoutOperator)
	var refusing atomic.Bool
	all.startOperator(all.interceptKube(func(reply http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if refusing.Load() && strings.Contains(r.URL.Path, "/customresourcedefinitions/") {
			http.Error(reply, "not for you", http.StatusForbidden)
			return
		}
		apiServer.ServeHTTP(reply, r)
	})...)
	all.applyAll()

	refusing.Store(true)
	all.delete(all.subjects...)
	for _, object := range all.subjects {
		all.awaitReason(object, v1alpha1.ReasonDeleteFailed, "cannot tell whether the CRD", "not for you")
	}
	all.terdut.expectWrites()
	refusing.Store(false)
	all.awaitGone(all.subjects...)
	all.expectDeleted(anyKind)
}

// The blank is the endpoint.
const oneOfEachKind = `
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Secret, metadata: {name: terdut}, stringData: {api-key: a-key}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutServer, metadata: {name: default}, spec: {endpoint: %q, apiKeySecretRef: {name: terdut}}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutServerBinding, metadata: {name: default}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutUser, metadata: {name: ada}, spec: {email: ada@example.com, deletionPolicy: Delete}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutTeam, metadata: {name: payments}, spec: {members: [{username: ada}], deletionPolicy: Delete}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutDeadmanSwitch, metadata: {name: backup}, spec: {teamRef: {name: payments}, matcher: a=b, timeout: 1h}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutEscalationRule, metadata: {name: ladder}, spec: {teamRef: {name: payments}, levels: [{timeout: 5m, targets: [{type: OnCall}]}]}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutSchedule, metadata: {name: rota}, spec: {teamRef: {name: payments}, users: [ada], startDate: "2020-01-06"}}
- {apiVersion: terdut.ryuvia.com/v1alpha1, kind: TerdutAlertSource, metadata: {name: prometheus}, spec: {teamRef: {name: payments}, route: {}, heartbeat: {}}}
`

func TestDeletingTheCRDsLeavesTerdutAloneAndTheManifestsThenAdoptIt(t *testing.T) {
	t.Parallel()
	avoidMidnight()
	own, err := sandbox.Start(t.Context(), sandbox.Options{WithMonitoringCRDs: true})
	must(t, err)
	terdut := faketerdut.New(faketerdut.Options{APIKey: "a-key"})
	listener := httptest.NewServer(terdut)
	t.Cleanup(listener.Close)
	t.Cleanup(func() { must(t, own.Stop()) })
	operator, err := own.StartOperator(t.Context())
	must(t, err)
	kubectl := func(stdin string, args ...string) {
		t.Helper()
		_, err := own.Kubectl(t.Context(), stdin, append(args, "--namespace", sandbox.Namespace)...)
		must(t, err)
	}
	apply := func() {
		t.Helper()
		kubectl(fmt.Sprintf(oneOfEachKind, listener.URL), "apply", "-f", "-")
		kubectl("", "wait", "--for=condition=Ready", "--all", "terdut", "--timeout", patience.String())
	}
	apply()
	terdut.ClearRequests()

	// Each of these is in use, or has generated something, and must go all the same.
	for _, plural := range []string{"terdutteams", "terdutusers", "terdutalertsources", "terdutservers"} {
		kubectl("", "delete", "crd", plural+".terdut.ryuvia.com", "--timeout", patience.String())
	}
	crds, err := sandbox.Path("manifests/crds")
	must(t, err)
	kubectl("", "delete", "-f", crds, "--ignore-not-found", "--timeout", patience.String())
	operator.Kill()

	must(t, own.InstallCRDs(t.Context()))
	_, err = own.StartOperator(t.Context())
	must(t, err)
	apply()
	// The source has a new UID, which is in its heartbeat's matcher.
	equal(t, "the writes", show(terdut.Requests(), func(r faketerdut.Request) (string, bool) { return r.Method + " " + r.Route, isWrite(r) }),
		[]string{"PUT " + switchesRoute + "/{id}"})
}
