// Package servicetest runs a service against the stand-in, with no cluster. Only tests import it.
package servicetest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/client/terdut/standin"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Retry stands for service.ErrRetry among the reasons.
const Retry = "Retry"

// Fixture is one object, its service, and a stand-in that has the team payments and the users ada,
// grace and linus, each with a topic.
type Fixture[T any] struct {
	*testing.T
	Terdut *standin.Server
	Target service.Target
	Now    time.Time
	Object T

	// Result, Message and Events are the outcome of the last Ensure or Delete.
	Result  service.Result
	Message string
	Events  []string

	service service.Service[T]
	status  *v1alpha1.ManagedStatus
	memory  service.Memory
}

// New makes a fixture whose target is the team payments. The status is the object's own.
func New[T any](t *testing.T, s service.Service[T], obj T, status *v1alpha1.ManagedStatus) *Fixture[T] {
	f := &Fixture[T]{T: t, Now: time.Now(), Object: obj, service: s, status: status}
	f.Terdut = standin.New(standin.Options{APIKey: "secret", Now: func() time.Time { return f.Now }})
	f.Terdut.Edit(func(state *standin.State) {
		state.Teams = []standin.Team{{Name: "payments"}}
		for _, name := range []string{"ada", "grace", "linus"} {
			state.Users = append(state.Users, standin.User{Username: name, NtfyTopic: name + "-pages"})
		}
	})
	listener := httptest.NewServer(f.Terdut)
	t.Cleanup(listener.Close)
	client, err := terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "secret"})
	if err != nil {
		t.Fatal(err)
	}
	f.Target = service.Target{Server: "default", Client: client, Team: v1alpha1.Identity{ID: 1, Name: "payments"}}
	return f
}

// OnServer makes the server itself the target, as it is for a team or a user.
func (f *Fixture[T]) OnServer() *Fixture[T] {
	f.Target.Team = v1alpha1.Identity{}
	return f
}

// Ensure calls the service once, and expects the reason and exactly these writes, such as "PUT /api/teams/1".
func (f *Fixture[T]) Ensure(reason string, writes ...string) {
	f.Helper()
	f.expect(reason, writes, func(scope service.Scope) (err error) {
		f.Result, err = f.service.Ensure(f.Context(), scope, f.Object)
		return err
	})
}

// Delete is Ensure for a deletion. The reason Applied says that the finalizer may go.
func (f *Fixture[T]) Delete(reason string, writes ...string) {
	f.Helper()
	f.expect(reason, writes, func(scope service.Scope) error { return f.service.Delete(f.Context(), scope, f.Object) })
}

// Wait lets time pass.
func (f *Fixture[T]) Wait(d time.Duration) { f.Now = f.Now.Add(d) }

// Restart drops the object's Memory, as a restart of the operator does.
func (f *Fixture[T]) Restart() { f.memory = service.Memory{} }

// Payments gives the stand-in's current state of the team payments.
func (f *Fixture[T]) Payments() *standin.Team { return f.Terdut.Snapshot().Team("payments") }

func (f *Fixture[T]) expect(reason string, writes []string, call func(service.Scope) error) {
	f.Helper()
	f.Terdut.ClearRequests()
	f.Target.Inventory = inventory.New(f.Target.Client, inventory.Watcher{UserChanged: func(string) {}, TeamChanged: func(int64) {}})
	scope := service.Scope{
		Input: service.Input{Target: f.Target, Now: f.Now},
		State: service.State{
			Status: f.status, Memory: &f.memory,
			Save: func(context.Context) error { return nil }, OwnedByOther: func(v1alpha1.Identity) bool { return false },
		},
		Events: &service.EventRecorder{},
	}
	err := call(scope)

	got := v1alpha1.ReasonApplied
	if f.Message, f.Events = "", nil; errors.Is(err, service.ErrRetry) {
		got = Retry
	} else if err != nil {
		got, f.Message = service.Classify(err).Reason, service.Classify(err).Message
	}
	for _, event := range scope.Events.Recorded {
		f.Events = append(f.Events, event.Reason+": "+event.Message)
	}
	var written []string
	for _, request := range f.Terdut.Requests() {
		if request.Method != http.MethodGet {
			written = append(written, request.Method+" "+request.Path)
		}
	}
	if got != reason || !reflect.DeepEqual(written, writes) {
		f.Fatalf("%s (%s) after %q, want %s after %q", got, f.Message, written, reason, writes)
	}
}

// Equal ends the test on a difference.
func Equal[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Says ends the test unless the text has the phrase.
func Says(t testing.TB, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) {
		t.Fatalf("%q does not say %q", text, phrase)
	}
}
