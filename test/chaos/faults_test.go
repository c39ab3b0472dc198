package chaos

import (
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// What a storm has, beside one or two of everything else.
const changesPerStorm, harassmentsPerStorm = 120, 24

const switchesRoute = "/api/teams/{team}/deadman/switches"

var html = http.Header{"Content-Type": {"text/html"}}

// spoilers are the ways in which a request goes wrong.
var spoilers = []struct {
	name  string
	fault faketerdut.Fault
}{
	{"reply dropped", faketerdut.Fault{Drop: true}},
	{"reply late", faketerdut.Fault{DelayReply: time.Second}},
	{"429", faketerdut.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}}},
	{"500", faketerdut.Fault{Status: http.StatusInternalServerError, Body: `{"error":"database is locked"}`}},
	{"504 after the write was applied", faketerdut.Fault{Status: http.StatusGatewayTimeout, Apply: true}},
	{"garbage: a reply cut short", faketerdut.Fault{Rewrite: func(body string) string { return body[:len(body)*9/10] }}},
	{"garbage: a login page", faketerdut.Fault{Status: http.StatusOK, Header: html, Body: "<html>Sign in</html>"}},
	{"garbage: a proxy's 404", faketerdut.Fault{Status: http.StatusNotFound, Header: html, Body: "<html>Not found</html>"}},
}

// storm plays a shuffled deck, so that even a single one holds every sort of fault, however slow the machine.
func (w *world) storm(reset bool) {
	w.journal.note("storm")
	w.changePulses()
	deck := slices.Repeat([]func(){w.change}, changesPerStorm)
	deck = append(deck, slices.Repeat([]func(){w.harass}, harassmentsPerStorm)...)
	deck = append(deck, w.kill, w.killAfterCreate, w.killAfterCreate, w.restartAPIServer)
	deck = append(deck, slices.Repeat([]func(){w.editServer, w.unbind, w.rotateKey, w.rotateTopics, w.loseWebhookSecret}, 2)...)
	for _, s := range spoilers {
		// Most requests are reads, so writes need faults of their own.
		for _, method := range []string{"", http.MethodPost, pick(w, http.MethodPost, http.MethodPut, http.MethodDelete)} {
			fault := s.fault
			fault.Method, fault.Times = method, 1+w.random.IntN(3)
			deck = append(deck, func() { w.inject(s.name, fault) })
		}
	}
	deck = shuffled(w, deck)
	if reset {
		deck = slices.Insert(deck, w.random.IntN(len(deck)/2), w.resetDatabase)
	}
	for _, play := range deck {
		w.expectOperatorAlive()
		play()
	}
}

// calm ends the faults, though not before each sort has struck.
func (w *world) calm() {
	w.await("every sort of fault to strike", func() string {
		for _, s := range spoilers {
			if w.figures.of("fault: "+s.name) == 0 {
				return "no request has met this: " + s.name
			}
		}
		return ""
	})
	for _, remove := range w.removeFaults {
		remove()
	}
	w.removeFaults = nil
	w.liftSuspensions()
	w.journal.note("calm")
}

// harass changes one object, or two twins, again and again while their own route fails. Left to chance, a fault and the
// next change would seldom meet the same object.
func (w *world) harass() {
	kind := pick(w, []struct {
		slots         []slot
		method, route string
	}{
		{slots.users, http.MethodPost, "/api/users"},
		{slots.teams, http.MethodPost, "/api/teams/{team}/members"},
		{slots.rules, http.MethodPut, "/api/teams/{team}/escalation"},
		{slots.schedules, http.MethodPost, "/api/teams/{team}/schedule"},
		{slots.switches, http.MethodPost, switchesRoute},
		{slots.sources, http.MethodPost, "/api/teams/{team}/integrations"},
		{slots.sources, "", switchesRoute + "/{id}"},
	}...)
	victim := pick(w, kind.slots...)
	victims := slices.DeleteFunc(slices.Clone(kind.slots), func(s slot) bool { return s.name != victim.name && s.name != victim.twin })
	for range 6 {
		s := pick(w, spoilers...)
		s.fault.Method, s.fault.Route = pick(w, kind.method, kind.method, ""), kind.route
		remove := w.inject(s.name, s.fault)
		w.changeSlot(pick(w, victims...))
		remove()
	}
}

func (w *world) inject(name string, fault faketerdut.Fault) (remove func()) {
	fault.Hook = func() { w.suffered(name) }
	remove = w.terdut.Inject(fault)
	w.removeFaults = append(w.removeFaults, remove)
	return remove
}

func (w *world) suffered(fault string) {
	w.figures.count("fault: " + fault)
	w.journal.note("fault: %s", fault)
}

func (w *world) kill() {
	w.operator.Kill()
	w.suffered("operator killed")
	w.comeBack()
}

// killAfterCreate aims at the worst moment: Terdut has applied a POST, and the operator never hears of it.
func (w *world) killAfterCreate() {
	victim, struck := w.operator, make(chan struct{})
	remove := w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: pick(w, "", switchesRoute), Times: 1, Hook: func() {
		victim.Kill()
		close(struck)
	}})
	defer remove()
	for range 40 {
		select {
		case <-struck:
			w.suffered("operator killed between a POST and its reply")
			w.comeBack()
			return
		default:
			w.change()
		}
	}
	w.kill()
}

// comeBack lets the manifests move on before the operator starts again.
func (w *world) comeBack() {
	w.bury()
	for range w.random.IntN(10) {
		w.change()
	}
	w.startOperator()
}

func (w *world) restartAPIServer() {
	w.suffered("API server restarted")
	require.NoError(w.t, w.cluster.RestartAPIServer(w.t.Context()))
	w.await("the API server to serve every kind", func() string {
		if _, err := w.list(); err != nil {
			return err.Error()
		}
		return ""
	})
}

// resetDatabase brings Terdut back with only hand-made things, whose ids were managed things' a moment ago.
func (w *world) resetDatabase() {
	w.terdut.up.Lock()
	defer w.terdut.up.Unlock()
	w.expectHandMadeUntouched()
	w.suffered("database emptied")
	w.terdut.Reset()
	w.holders = nil // Nobody holds a resource that is gone.
	w.plantHandMade()

	// Limit: a write may rest on a list that is 2 s old, so a reset that takes less can misdirect it. This one takes
	// twice that, which also covers the status write that can come between the list and the write.
	for end := time.Now().Add(4 * time.Second); time.Now().Before(end); {
		w.change()
	}
	w.journal.note("Terdut is back")
}

func (w *world) loseWebhookSecret() {
	generated := slices.DeleteFunc(w.objects(), func(obj client.Object) bool { return kindOf(obj) != kindOf(&corev1.Secret{}) })
	if len(generated) > 0 {
		secret := pick(w, generated...)
		require.NoError(w.t, client.IgnoreNotFound(w.kube.Delete(w.t.Context(), secret)))
		w.journal.note("deleted Secret %s", secret.GetName())
		w.suffered("webhook Secret deleted")
	}
}
