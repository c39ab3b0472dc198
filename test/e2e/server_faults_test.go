package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// The world itself searches the log and the events, when the test ends.
func TestAMalformedReplyThatRepeatsTheKeyGivesNothingAway(t *testing.T) {
	all := newTroupe(t, unconnected)
	var garbled atomic.Pointer[string]
	all.terdut.server.Spec.Endpoint = all.keep(httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if prefix := garbled.Load(); prefix == nil || !strings.HasPrefix(r.URL.Path, *prefix) {
			all.terdut.ServeHTTP(reply, r)
			return
		}
		connection, _, err := http.NewResponseController(reply).Hijack()
		if err == nil {
			// The client may have given up, which is no fault of the operator's.
			_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n"+r.Header.Get("Authorization")+"\r\n\r\n")
			_ = connection.Close()
		}
	}))).URL
	all.create(all.terdut.connection()...)
	all.applyAll()

	garbled.Store(new(teamsRoute + "/"))
	for i, k := range kinds {
		if inATeam(k) {
			all.awaitNotReady(all.subjects[i])
		}
	}
	all.checkOutput(all.subjects)

	garbled.Store(new("/api/"))
	all.awaitNotReady(all.terdut.server)
}

func TestFiveHungServersHoldUpNoHealthyOne(t *testing.T) {
	// Alone, since every operator watches every object, and all of them would have to follow this burst.
	w := newWorld(t, alone, withoutDriftChecks)
	w.readyTeam("payments")
	var hung []*backend
	var teams, stuck []client.Object
	for i := range 5 {
		name := fmt.Sprint("hung-", i)
		b, team := w.addBackend(name), w.team(name)
		team.Spec.ServerRef = b.ref()
		w.create(b.connection()...)
		b.Inject(faketerdut.Fault{Route: switchesRoute, Hang: true})
		hung, teams, stuck = append(hung, b), append(teams, team), append(stuck, w.deadmanSwitches(name, 10)...)
	}
	w.apply(teams...)

	// They all start together, so that making them takes nothing from the time for which a request hangs.
	w.stopOperator()
	w.create(stuck...)
	w.startOperator()
	for _, b := range hung {
		w.eventually("a request to hang", func() bool { return b.count(http.MethodGet, switchesRoute) > 0 })
	}

	// The healthy server's turn comes before any request has timed out and so freed a worker.
	w.apply(w.deadmanSwitch("payments", "watchdog"))
	equal(t, "what timed out first", show(w.list(t.Context(), &v1alpha1.TerdutDeadmanSwitchList{}, w.namespace), func(o client.Object) (string, bool) {
		return o.GetName(), strings.Contains(ready(o).Message, "no reply within")
	}), nil)
}
