package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func loginPage(route string) faketerdut.Fault {
	return faketerdut.Fault{Method: http.MethodGet, Route: route, Status: http.StatusOK, Body: "<html>Please sign in</html>"}
}

func proxy404(route string) faketerdut.Fault {
	return faketerdut.Fault{Method: http.MethodGet, Route: route, Status: http.StatusNotFound, Body: "<html>404 Not Found</html>"}
}

func TestAFailedListIsNeverTakenForAnEmptyOne(t *testing.T) {
	forKinds(t, anyKind, func(t *testing.T, p *play) {
		awaitNotReady := func(reason, cause string) {
			t.Helper()
			if p.kind.list == usersRoute { // The list is the server's probe too.
				p.awaitReason(p.terdut.server, v1alpha1.ReasonServerError, cause)
				p.await(p.object, "to blame the server", func() bool { return strings.Contains(ready(p.object).Message, "is not ready") })
				return
			}
			p.awaitReason(p.object, reason, cause)
		}

		signIn := p.terdut.Inject(loginPage(p.kind.list))
		p.terdut.awaitChecks(3) // Until any good list is stale.
		p.create(p.object)
		awaitNotReady(v1alpha1.ReasonServerError, "web page")
		fixProxy := p.terdut.Inject(proxy404(p.kind.list))
		signIn()
		awaitNotReady(v1alpha1.ReasonUnsupported, "404")
		p.expect(nil)
		fixProxy()
		p.awaitReady(p.object)
		p.expect(p.applied, p.creates)

		signIn = p.terdut.Inject(loginPage(p.kind.list))
		awaitNotReady(v1alpha1.ReasonServerError, "web page")
		p.delete(p.object)
		awaitNotReady(v1alpha1.ReasonDeleteFailed, "web page")
		fixProxy = p.terdut.Inject(proxy404(p.kind.list))
		signIn()
		awaitNotReady(v1alpha1.ReasonDeleteFailed, "404")
		p.expect(p.applied)
		fixProxy()
		p.awaitGone(p.object)
		p.expect(nil, p.deletes)
	})
}

func TestARefusedOrAlteredWriteIsReportedAndNotRepeatedInALoop(t *testing.T) {
	forKinds(t, anyKind, func(t *testing.T, p *play) {
		refuse := func(status int, words string) func() {
			return p.terdut.Inject(onWrite(p.creates, faketerdut.Fault{Status: status, Body: fmt.Sprintf(`{"error":%q}`, words)}))
		}
		grant := refuse(http.StatusForbidden, "only for administrators")
		p.create(p.object)
		p.awaitReason(p.object, v1alpha1.ReasonUnauthorized, "only for administrators")
		equal(t, "Reconciling", condition(p.object, v1alpha1.ConditionReconciling).Status, metav1.ConditionTrue)

		relent := refuse(http.StatusUnprocessableEntity, "the quota is used up")
		grant()
		p.awaitReason(p.object, v1alpha1.ReasonRejected, "the quota is used up")
		equal(t, "Stalled", condition(p.object, v1alpha1.ConditionStalled).Status, metav1.ConditionTrue)
		equal(t, "Reconciling", condition(p.object, v1alpha1.ConditionReconciling), metav1.Condition{})
		equal(t, "the type of the event", p.awaitEvent(p.object, v1alpha1.ReasonRejected).Type, corev1.EventTypeWarning)

		p.terdut.SetQuirks(p.mismatch.quirks)
		mend := func() {}
		if p.mismatch.fault != nil {
			mend = p.terdut.Inject(*p.mismatch.fault)
		}
		relent()
		found := p.awaitReason(p.object, v1alpha1.ReasonServerMismatch)
		says(t, "the message", strings.ToLower(found.Message), p.mismatch.field)
		p.terdut.takeWrites()
		p.terdut.awaitChecks(4)
		p.terdut.expectWrites()
		p.refresh(p.object)
		equal(t, "Ready, some checks later", ready(p.object), found)

		p.terdut.SetQuirks(faketerdut.Quirks{})
		mend()
		p.edit(p.object, p.change)
		p.awaitReady(p.object)
		equal(t, "Stalled", condition(p.object, v1alpha1.ConditionStalled), metav1.Condition{})
		equal(t, "the copies in Terdut", len(p.holds()), 1)
	})
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	const pause = 2 * time.Second
	all := newTroupe(t)
	all.apply(all.payments)
	for i, k := range kinds {
		all.terdut.ClearRequests()
		all.terdut.Inject(onWrite(k.creates, faketerdut.Fault{
			Times: 1, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {fmt.Sprint(pause.Seconds())}},
		}))
		all.apply(all.subjects[i])

		all.terdut.expectRoutes(append([]string{k.creates[0]}, k.creates...)...)
		if times := all.terdut.timesOf(k.creates[0]); times[1].Sub(times[0]) < pause {
			t.Errorf("the %s was sent again after only %s", k.name, times[1].Sub(times[0]))
		}
	}
	all.awaitApplied()
}

func TestAHungServerHoldsUpNoOther(t *testing.T) {
	all := newTroupe(t, withFlags("--workers", "1"))
	hung := all.addBackend("hung")
	all.create(hung.connection()...)
	var teams, stuck []client.Object
	for i := range 12 {
		team := all.team(fmt.Sprint("stuck-", i))
		team.Spec.ServerRef, team.Spec.TeamID = hung.ref(), hung.addTeam(team.Name)
		teams, stuck = append(teams, team), append(stuck, all.deadmanSwitch(team.Name, team.Name))
	}
	all.apply(teams...)

	// The probe still answers, and twelve timeouts in a row would outlast the test's patience.
	release := hung.Inject(faketerdut.Fault{Route: switchesRoute, Hang: true})
	all.create(stuck...)
	all.eventually("a request to hang", func() bool { return hung.count(http.MethodGet, switchesRoute) > 0 })
	all.applyAll()
	all.eventually("a request to time out", func() bool {
		return slices.ContainsFunc(all.list(t.Context(), &v1alpha1.TerdutDeadmanSwitchList{}, all.namespace), func(o client.Object) bool {
			return ready(o).Reason == v1alpha1.ReasonUnreachable && strings.Contains(ready(o).Message, "no reply within 10s")
		})
	})

	release()
	all.awaitReady(stuck...)
	equal(t, "the switches made", hung.count(http.MethodPost, switchesRoute), len(stuck))
}

func TestWhileAServerIsDownOnlyItsHealthIsAsked(t *testing.T) {
	all := newTroupe(t)
	all.applyAll()

	comeBack := all.terdut.goDown()
	all.awaitReason(all.terdut.server, v1alpha1.ReasonUnreachable)
	for _, object := range all.objects() {
		all.awaitReason(object, v1alpha1.ReasonServerNotReady, all.terdut.server.Name)
	}
	all.terdut.ClearRequests()
	all.terdut.awaitChecks(2)
	for _, request := range all.terdut.Requests() {
		equal(t, "what is asked", request.Route, healthRoute)
	}

	comeBack()
	all.awaitApplied()
	all.terdut.expectWrites()
}

// The world itself searches the log, the events and the statuses, when the test ends.
func TestSecretsStaySecretWhenRequestsFailAndTheServerRepeatsThem(t *testing.T) {
	const topic = "a-topic-that-only-eve-knows"
	all := newTroupe(t)
	all.keepSecret(topic)
	all.terdut.secret.Data["eve"] = []byte(topic)
	must(t, kube.Update(t.Context(), all.terdut.secret))
	eve := all.user("eve")
	eve.Spec.NtfyTopic, eve.Spec.NtfyTopicSecretRef = nil, &v1alpha1.SecretKeyReference{Name: all.terdut.secret.Name, Key: "eve"}
	all.applyAll()
	checkOutput := func(objects ...client.Object) {
		metrics, err := all.operator.Metrics(t.Context())
		must(t, err)
		all.checkSecrecy("the metrics", metrics)
		all.checkOutput(objects)
	}
	blurt := func(method, route, secret string) {
		all.terdut.Inject(faketerdut.Fault{Method: method, Route: route, Status: http.StatusBadRequest, Body: `{"error":"cannot use ` + secret + `"}`})
	}

	blurt(http.MethodPut, usersRoute+"/{id}/notify", topic)
	all.create(eve)
	all.awaitReason(eve, v1alpha1.ReasonRejected, "cannot use")
	checkOutput(eve)

	blurt(http.MethodDelete, "", all.terdut.key)
	blurt(http.MethodPut, "", all.terdut.key)
	all.delete(all.subjects...)
	for _, object := range all.subjects {
		all.awaitReason(object, v1alpha1.ReasonDeleteFailed, "cannot use")
	}
	checkOutput(all.subjects...)
}

func TestOtherPeoplesSecretsAreNeverAskedFor(t *testing.T) {
	all := newTroupe(t, withoutOperator)
	api := all.logKubeRequests()
	all.startOperator()
	all.applyAll()
	all.remove(all.subjects...)

	var selected int
	for _, request := range api.take() {
		path, query := request.url.Path, request.url.Query()
		switch {
		case !strings.HasSuffix(path, "/secrets") || request.method != http.MethodGet:
		case path == "/api/v1/namespaces/"+sandbox.Namespace+"/secrets":
		case strings.HasPrefix(query.Get("fieldSelector"), "metadata.name="):
		case slices.Contains(strings.Split(query.Get("labelSelector"), ","), "terdut.ryuvia.com/managed=true"):
			selected++
		default:
			t.Errorf("the operator asked for %s", &request.url)
		}
	}
	if selected == 0 {
		t.Error("the operator never asked for its own Secrets, so the log of its requests cannot be whole")
	}
}

func TestAnOperatorLeavesTheServersOfAnotherControllerNameAlone(t *testing.T) {
	all := newTroupe(t, withoutOperator)
	other := all.addBackend("other")
	other.server.Spec.ControllerName += "-other"
	all.create(other.connection()...)
	all.create(all.objects()...)

	all.startOperator("--controller-name", other.server.Spec.ControllerName)
	all.awaitReady(other.server, other.binding)
	other.awaitChecks(3)
	all.refresh(all.terdut.server)
	equal(t, "the server's observedGeneration", all.terdut.server.Status.ObservedGeneration, -1)
	equal(t, "the requests to Terdut", all.terdut.Requests(), nil)

	all.startOperator()
	all.awaitApplied()
	other.expectWrites()
}
