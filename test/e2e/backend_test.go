package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// Routes, as the fake Terdut logs them.
const (
	healthRoute       = "/healthz"
	usersRoute        = "/api/users"
	teamsRoute        = "/api/teams"
	membersRoute      = "/api/teams/{team}/members"
	switchesRoute     = "/api/teams/{team}/deadman/switches"
	escalationRoute   = "/api/teams/{team}/escalation"
	scheduleRoute     = "/api/teams/{team}/schedule"
	integrationsRoute = "/api/teams/{team}/integrations"
	webhookRoute      = "/api/integrations/{key}/alertmanager"
)

// backend is a fake Terdut, and the three objects that connect a world to it.
type backend struct {
	*faketerdut.Server
	url, key string
	secret   *corev1.Secret
	server   *v1alpha1.TerdutServer
	binding  *v1alpha1.TerdutServerBinding

	w *world
	// taken is how much of the request log takeWrites has handed out.
	taken int
	// editedAt is when Edit last ran, in Unix nanoseconds.
	editedAt atomic.Int64
}

// addBackend starts a further fake Terdut. Create its connection to use it.
func (w *world) addBackend(suffix string) *backend {
	return w.newBackend(w.namespace + "-" + suffix)
}

func (w *world) newBackend(name string) *backend {
	key := "key-" + rand.Text()
	b := &backend{Server: faketerdut.New(faketerdut.Options{APIKey: key, Profile: w.settings.profile}), key: key, w: w}
	b.url = w.keep(httptest.NewServer(b.Server)).URL

	b.secret = &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: name},
		Data:       map[string][]byte{"api-key": []byte(key)},
	}
	b.server = &v1alpha1.TerdutServer{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.TerdutServerSpec{
			Endpoint:        b.url,
			APIKeySecretRef: v1alpha1.APIKeyReference{Name: name},
			ClusterName:     w.settings.clusterName,
			ControllerName:  w.controllerName,
		},
	}
	b.binding = &v1alpha1.TerdutServerBinding{ObjectMeta: w.meta(name), Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: b.ref()}}

	w.keepSecret(key)
	w.backends = append(w.backends, b)
	return b
}

func (b *backend) connection() []client.Object {
	return []client.Object{b.secret, b.server, b.binding}
}

func (b *backend) ref() v1alpha1.ServerReference {
	return v1alpha1.ServerReference{Name: b.server.Name}
}

// Edit changes Terdut by hand.
func (b *backend) Edit(change func(*faketerdut.State)) {
	b.Server.Edit(change)
	b.editedAt.Store(time.Now().UnixNano())
}

// awaitStaleLists waits until a list from before the last Edit is too old to decide a create on. The lists of teams and
// users are always in use, so the operator would otherwise try to create one that has just been made by hand.
func (b *backend) awaitStaleLists() {
	b.w.eventually("the operator's lists to be stale", func() bool { return time.Since(time.Unix(0, b.editedAt.Load())) > inventory.Freshness })
}

// addUsers makes users by hand, each with the topic <name>-pages.
func (b *backend) addUsers(names ...string) {
	b.Edit(func(s *faketerdut.State) {
		for _, name := range names {
			s.Users = append(s.Users, faketerdut.User{Username: name, Email: name + "@example.com", NtfyTopic: name + "-pages"})
		}
	})
}

// addTeam makes a team by hand, and returns its id.
func (b *backend) addTeam(name string) int64 {
	b.Edit(func(s *faketerdut.State) { s.Teams = append(s.Teams, faketerdut.Team{Name: name}) })
	return b.team(name).ID
}

// team is a copy of a team that must exist.
func (b *backend) team(name string) *faketerdut.Team {
	b.w.t.Helper()
	team := b.Snapshot().Team(name)
	if team == nil {
		b.w.t.Fatalf("the fake Terdut has no team %q", name)
	}
	return team
}

// goDown closes every connection unanswered, and applies nothing.
func (b *backend) goDown() (comeBack func()) {
	return b.Inject(faketerdut.Fault{Status: http.StatusBadGateway, Drop: true})
}

// ClearRequests also starts takeWrites afresh.
func (b *backend) ClearRequests() {
	b.Server.ClearRequests()
	b.taken = 0
}

// takeWrites returns the writes since it was last called, such as "POST /api/teams/1/members". Webhooks do not count.
func (b *backend) takeWrites() []string {
	return b.take(func(request faketerdut.Request) string { return request.Path })
}

func (b *backend) take(target func(faketerdut.Request) string) []string {
	log := b.Requests()
	var writes []string
	for _, request := range log[b.taken:] {
		if isWrite(request) {
			writes = append(writes, request.Method+" "+target(request))
		}
	}
	b.taken = len(log)
	return writes
}

// awaitWrite waits until a write has arrived that is yet to be taken.
func (b *backend) awaitWrite() {
	b.w.t.Helper()
	b.w.eventually("a write to Terdut", func() bool { return slices.ContainsFunc(b.Requests()[b.taken:], isWrite) })
}

func isWrite(request faketerdut.Request) bool {
	return request.Method != http.MethodGet && request.Route != webhookRoute
}

// expectWrites takes the writes, which must be exactly these, in any order.
func (b *backend) expectWrites(want ...string) {
	b.w.t.Helper()
	equal(b.w.t, "the writes to Terdut", slices.Sorted(slices.Values(b.takeWrites())), slices.Sorted(slices.Values(want)))
}

// expectRoutes is expectWrites with routes for paths, such as "POST /api/teams/{team}/members".
func (b *backend) expectRoutes(want ...string) {
	b.w.t.Helper()
	writes := b.take(func(request faketerdut.Request) string { return request.Route })
	equal(b.w.t, "the writes to Terdut", slices.Sorted(slices.Values(writes)), slices.Sorted(slices.Values(want)))
}

// count is the number of logged requests to a route, or to one exact path.
func (b *backend) count(method, route string) int {
	count := 0
	for _, request := range b.Requests() {
		if request.Method == method && (request.Route == route || request.Path == route) {
			count++
		}
	}
	return count
}

// timesOf is when each request with this method and route arrived.
func (b *backend) timesOf(methodAndRoute string) []time.Time {
	method, route, _ := strings.Cut(methodAndRoute, " ")
	var times []time.Time
	for _, request := range b.Requests() {
		if request.Method == method && request.Route == route {
			times = append(times, request.Time)
		}
	}
	return times
}

// awaitReads waits for n further GET requests to a route or a path: that many drift checks of what lives there.
func (b *backend) awaitReads(route string, n int) {
	b.w.t.Helper()
	want := b.count(http.MethodGet, route) + n
	b.w.eventually(fmt.Sprintf("%d further reads of %s", n, route), func() bool { return b.count(http.MethodGet, route) >= want })
}

// awaitChecks waits for n further probes of the server, of which there is one in each interval.
func (b *backend) awaitChecks(n int) {
	b.w.t.Helper()
	b.awaitReads(healthRoute, n)
}
