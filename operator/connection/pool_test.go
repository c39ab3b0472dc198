package connection

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const (
	up       = "up"
	unprobed = "unprobed"
	notReady = v1alpha1.ReasonServerNotReady

	changed, unchanged = true, false
)

// fixture is a pool with one server, which leads to a fake Terdut.
type fixture struct {
	*testing.T
	pool   *Pool
	terdut *faketerdut.Server
	server *v1alpha1.TerdutServer
	// key is what the Secret holds. If it is "", there is no Secret.
	key string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, terdut: faketerdut.New(faketerdut.Options{APIKey: "first"}), server: &v1alpha1.TerdutServer{}, key: "first"}
	listener := httptest.NewServer(f.terdut)
	t.Cleanup(listener.Close)
	f.server.Name, f.server.UID, f.server.Generation, f.server.Spec.Endpoint = "main", "uid", 1, listener.URL
	f.pool = NewPool(Config{
		Now: time.Now,
		Secret: func(v1alpha1.SecretKeyReference) (string, string, error) {
			if f.key == "" {
				return "", "", converge.Errorf(v1alpha1.ReasonSecretNotFound, "no Secret")
			}
			return f.key, "", nil
		},
		Observe: func(string, terdut.Call) {},
		Watcher: inventory.Watcher{UserChanged: func(string) {}, TeamChanged: func(int64) {}},
	})
	return f
}

func outcome(err error) string {
	switch {
	case err == nil:
		return up
	case errors.Is(err, converge.ErrUnprobed):
		return unprobed
	}
	return converge.Classify(err).Reason
}

// probe names no drift check, so that a list of any age will do.
func (f *fixture) probe(want string, wantChanged bool) converge.Result {
	f.Helper()
	result, gotChanged, err := f.pool.Probe(f.Context(), f.server, time.Time{})
	if outcome(err) != want || gotChanged != wantChanged {
		f.Fatalf("the probe gave %v and changed=%t, want %s and %t", err, gotChanged, want, wantChanged)
	}
	return result
}

// expectTargets checks what Target gives an object, and one that is being deleted. A client must work.
func (f *fixture) expectTargets(living, deleted string) {
	f.Helper()
	for deleting, want := range map[bool]string{false: living, true: deleted} {
		target, err := f.pool.Target(f.server, deleting)
		if err == nil {
			_, err = target.Client.Teams(f.Context())
		}
		if outcome(err) != want {
			f.Fatalf("with deleting=%t: got %v, want %s", deleting, err, want)
		}
	}
}

func TestAServerHasNoTargetUntilItsPresentSpecIsProbed(t *testing.T) {
	f := newFixture(t)
	for _, change := range []func(){
		func() {},
		func() { f.server.Generation++ },
		func() { f.server.UID = "recreated" },
		func() { f.pool.Drop("main") },
	} {
		change()
		f.expectTargets(unprobed, unprobed)
		f.probe(up, changed)
		f.expectTargets(up, up)
		f.probe(up, unchanged)
	}
}

func TestTheLastGoodKeyServesOnlyDeletions(t *testing.T) {
	f := newFixture(t)
	f.probe(up, changed)
	f.key = "wrong"
	f.probe(v1alpha1.ReasonUnauthorized, changed)
	f.expectTargets(notReady, notReady)

	f.key = ""
	f.probe(v1alpha1.ReasonSecretNotFound, changed)
	f.expectTargets(notReady, up)
	f.probe(v1alpha1.ReasonSecretNotFound, unchanged)
	f.expectTargets(notReady, up)

	f.server.Spec.Endpoint += "/elsewhere"
	f.server.Generation++
	f.probe(v1alpha1.ReasonSecretNotFound, changed)
	f.expectTargets(notReady, notReady)
}

func TestAChangedKeyIsUsedFromTheNextProbe(t *testing.T) {
	f := newFixture(t)
	f.probe(up, changed)
	f.key = "second"
	f.terdut.SetAPIKey("second")
	f.probe(up, changed)
	f.expectTargets(up, up)
}

func TestAKeyThatMayNotListUsersIsAccepted(t *testing.T) {
	f := newFixture(t)
	f.terdut.Inject(faketerdut.Fault{Route: "/api/users", Status: http.StatusForbidden, Body: `{"error": "forbidden"}`})
	if summary := f.probe(up, changed).Summary; !strings.Contains(summary, "may not list users") {
		t.Errorf("the summary is %q", summary)
	}
	f.expectTargets(up, up)
}

func TestARequestedProbeReadsAfreshAndIsEnqueuedOnce(t *testing.T) {
	f := newFixture(t)
	f.probe(up, changed)
	f.terdut.SetAPIKey("second")
	f.probe(up, unchanged) // The list that it has is recent enough.

	if first, second := f.pool.RequestProbe("main"), f.pool.RequestProbe("main"); !first || second {
		t.Errorf("two requests gave %t and %t", first, second)
	}
	if f.probe(v1alpha1.ReasonUnauthorized, changed).RequeueAt.IsZero() {
		t.Error("no further probe is due in an outage")
	}

	f.terdut.SetAPIKey("first")
	f.probe(up, changed) // In an outage, every probe reads afresh.
	if !f.pool.RequestProbe("main") {
		t.Error("a request after the probe would not be enqueued")
	}
}
