package e2e

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestAChangedKeyTakesEffectAtOnceEvenIfItEndsInANewline(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	server, secret := w.terdut.server, w.terdut.secret
	w.awaitReason(server, v1alpha1.ReasonConnected)
	equal(t, "the finalizers", server.Finalizers, []string{finalizerOf(server)})
	team := w.readyTeam("payments")
	const next = "the-next-api-key"
	w.keepSecret(next)

	w.edit(secret, func() { secret.Data = map[string][]byte{"token": []byte(next)} })
	w.awaitReason(server, v1alpha1.ReasonSecretNotFound, secret.Name, "api-key")
	w.awaitReason(team, v1alpha1.ReasonServerNotReady, server.Name)

	w.edit(server, func() { server.Spec.APIKeySecretRef.Key = "token" })
	w.awaitReason(server, v1alpha1.ReasonUnauthorized, "401")

	w.edit(secret, func() { secret.Data["token"] = []byte(w.terdut.key + "\n") })
	w.awaitReady(server, team)

	w.terdut.SetAPIKey(next)
	w.edit(secret, func() { secret.Data["token"] = []byte(next) })
	w.apply(w.deadmanSwitch("payments", "watchdog"))
	equal(t, "the switches", len(w.terdut.team("payments").Switches), 1)
}

func TestAKeyThatMayNotListUsersStillServesSwitches(t *testing.T) {
	w := newWorld(t)
	w.terdut.Inject(faketerdut.Fault{Route: usersRoute, Status: http.StatusForbidden, Body: `{"error":"administrators only"}`})

	w.awaitReason(w.terdut.server, v1alpha1.ReasonConnected, "rights are limited")
	w.apply(w.team("payments"), w.deadmanSwitch("payments", "watchdog"))
}

func TestAnEndpointWithAPathPrefixAndAPrivateCAWorks(t *testing.T) {
	w := newWorld(t, unconnected, withoutDriftChecks)
	listener := w.keep(httptest.NewUnstartedServer(http.StripPrefix("/terdut", w.terdut.Server)))
	listener.Config.ErrorLog = log.New(io.Discard, "", 0) // It would report the handshakes that are meant to fail.
	listener.StartTLS()
	server := w.terdut.server
	server.Spec.Endpoint = listener.URL + "/"

	w.create(w.terdut.connection()...)
	w.awaitReason(server, v1alpha1.ReasonUnreachable, "certificate", "caPEM")

	w.edit(server, func() { server.Spec.CAPEM = "-----BEGIN CERTIFICATE-----\ncut short" })
	w.awaitReason(server, v1alpha1.ReasonInvalidSpec, "spec.caPEM")

	w.edit(server, func() {
		server.Spec.CAPEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw}))
	})
	w.awaitReason(server, v1alpha1.ReasonServerError, "path prefix")

	w.edit(server, func() { server.Spec.Endpoint = listener.URL + "/terdut/" })
	w.apply(w.team("payments"), w.deadmanSwitch("payments", "watchdog"))
	w.terdut.expectWrites("POST /api/teams", "POST /api/teams/1/deadman/switches")
}

func TestProxyVariablesAreFollowedAndRedirectsAreNot(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	// Go never uses a proxy for loopback. It does for 0.0.0.0, which without one would lead to the bystander.
	bystander := w.addBackend("bystander")
	w.terdut.server.Spec.Endpoint = strings.Replace(bystander.url, "127.0.0.1", "0.0.0.0", 1)
	w.create(w.terdut.connection()...)
	w.startOperatorWith(sandbox.Command{Env: []string{"HTTP_PROXY=" + w.terdut.url, "NO_PROXY=", "no_proxy="}})
	w.awaitReady(w.terdut.server)

	w.terdut.Inject(faketerdut.Fault{Route: usersRoute, Status: http.StatusFound, Header: http.Header{"Location": {bystander.url + usersRoute}}})
	w.awaitReason(w.terdut.server, v1alpha1.ReasonServerError, "redirects are not followed")
	equal(t, "the requests to the bystander", bystander.Requests(), nil)
}

func TestASecondServerObjectForOneEndpointIsNoWayAroundAnOwner(t *testing.T) {
	w := newWorld(t)
	team, watchdog := w.team("payments"), switchKind.manifest(w, "watchdog")
	w.apply(team, watchdog.object)
	w.terdut.takeWrites()

	alias := w.addBackend("alias")
	alias.server.Spec.Endpoint, alias.secret.Data = w.terdut.url+"/", w.terdut.secret.Data
	byName, byID := w.team("by-name"), w.team("by-id")
	byName.Spec.ServerRef, byName.Spec.Name = alias.ref(), "payments"
	byID.Spec.ServerRef, byID.Spec.TeamID = alias.ref(), team.Status.TeamID
	rival := switchKind.manifest(w, "rival")
	rival.change()
	switchKind.teamRef(rival).Name = byID.Name
	w.create(append(alias.connection(), byName, byID, rival.object)...)

	w.awaitReason(byName, v1alpha1.ReasonConflict, w.namespace+"/payments")
	w.awaitReason(rival.object, v1alpha1.ReasonConflict, w.namespace+"/watchdog")
	w.remove(byName, rival.object)
	w.terdut.expectWrites()

	// Nor does deleting the team take along what was applied in it through the other.
	guest := w.deadmanSwitch(byID.Name, "guest")
	w.apply(guest)
	w.edit(team, func() { team.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete })
	w.remove(watchdog.object)
	w.delete(team)
	w.awaitReason(team, v1alpha1.ReasonInUse, guest.Name)
	w.remove(guest)
	w.awaitGone(team)
}

func TestOnlySoManyRequestsAreInFlightWhateverTheWorkers(t *testing.T) {
	w := newWorld(t, withFlags("--workers", "32"), withoutDriftChecks)
	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: switchesRoute, Delay: time.Second})
	switches := w.deadmanSwitches("payments", 16)
	w.create(switches...)

	w.readyTeam("payments") // It wakes them all at once.
	w.awaitReady(switches...)
	if most := w.terdut.MaxInFlight(); most < 2 || most > 8 {
		t.Errorf("%d requests were in flight at once, where there should be several and at most 8", most)
	}
}
