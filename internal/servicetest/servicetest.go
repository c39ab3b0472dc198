// Package servicetest runs a service against the fake Terdut, and Kubernetes in memory. Only tests import it.
package servicetest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// Retry stands for converge.ErrRetry among the reasons.
const Retry = "Retry"

// Object is a pointer to one of the operator's kinds.
type Object[T any] interface {
	GetGeneration() int64
	DeepCopy() T
	DeepCopyInto(T)
}

// Fixture is one object, its service, and a fake Terdut that has the team payments and the users ada,
// grace and linus, each with a topic.
type Fixture[T Object[T]] struct {
	*testing.T
	Terdut  *faketerdut.Server
	Target  converge.Target
	Now     time.Time
	Object  T
	Service converge.Service[T]
	// Interval is the resync interval. At zero, no list stands in for one that cannot be read.
	Interval time.Duration
	// ExtendRecord is the kind's, if it has one.
	ExtendRecord func(T, *v1alpha1.Record)
	// AnyOrder is for writes that are sent side by side.
	AnyOrder bool

	// Result, Message and Events are the outcome of the last Ensure or Delete.
	Result  converge.Result
	Message string
	Events  []string

	status *v1alpha1.ManagedStatus
	memory converge.ObjectState
	// saved is the object as the last Save stored it.
	saved T
	// lists lasts as long as the client that it was made for.
	lists      map[*terdut.Client]*inventory.Inventory
	driftCheck time.Time
}

// New makes a fixture whose target is the team payments. The status is the object's own.
func New[T Object[T]](t *testing.T, s converge.Service[T], obj T, status *v1alpha1.ManagedStatus) *Fixture[T] {
	f := &Fixture[T]{T: t, Now: time.Now(), Object: obj, Service: s, status: status}
	f.Restart()
	f.Terdut = faketerdut.New(faketerdut.Options{APIKey: "secret", Now: func() time.Time { return f.Now }})
	f.Terdut.Edit(func(state *faketerdut.State) {
		state.Teams = []faketerdut.Team{{Name: "payments"}}
		for _, name := range []string{"ada", "grace", "linus"} {
			state.Users = append(state.Users, faketerdut.User{Username: name, NtfyTopic: name + "-pages"})
		}
	})
	listener := httptest.NewServer(f.Terdut)
	t.Cleanup(listener.Close)
	client, err := terdut.New(terdut.Config{Endpoint: listener.URL, APIKey: "secret"})
	if err != nil {
		t.Fatal(err)
	}
	f.Target = converge.Target{Server: "default", Client: client, Team: v1alpha1.Identity{ID: 1, Name: "payments"}}
	return f
}

// OnServer makes the server itself the target, as it is for a team or a user.
func (f *Fixture[T]) OnServer() *Fixture[T] {
	f.Target.Team = v1alpha1.Identity{}
	return f
}

// Ensure calls the service at a new drift check, and expects the reason and exactly these writes, such as "PUT /api/teams/1".
func (f *Fixture[T]) Ensure(reason string, writes ...string) {
	f.Helper()
	f.driftCheck = time.Now()
	f.Wake(reason, writes...)
}

// Wake is Ensure between two drift checks, when the lists that were read at the last one still count.
func (f *Fixture[T]) Wake(reason string, writes ...string) {
	f.Helper()
	f.Call(reason, writes, func(scope converge.Scope) (err error) {
		f.Result, err = f.Service.Ensure(f.Context(), scope, f.Object)
		return err
	})
}

// Delete is Ensure for the deletion of the object's record. The reason Applied says that the finalizer may go.
func (f *Fixture[T]) Delete(reason string, writes ...string) {
	f.Helper()
	f.driftCheck = time.Now()
	record := converge.RecordOf(f.status)
	record.DeleteAt.Time = f.Now
	if f.ExtendRecord != nil {
		f.ExtendRecord(f.Object, &record)
	}
	f.Call(reason, writes, func(scope converge.Scope) error { return f.Service.Delete(f.Context(), scope, f.Object, record) })
}

// Wait lets time pass.
func (f *Fixture[T]) Wait(d time.Duration) { f.Now = f.Now.Add(d) }

// Restart drops the object's State and the lists, as a restart of the operator does.
func (f *Fixture[T]) Restart() {
	f.memory, f.lists = converge.ObjectState{}, map[*terdut.Client]*inventory.Inventory{}
}

// Crash is a Restart just after the last call's last write, which loses all that the call had not saved by then.
func (f *Fixture[T]) Crash() {
	f.saved.DeepCopyInto(f.Object)
	f.Restart()
}

// Payments gives the fake Terdut's current state of the team payments.
func (f *Fixture[T]) Payments() *faketerdut.Team { return f.Terdut.Snapshot().Team("payments") }

// Call runs one reconcile, and expects the reason and exactly these writes.
func (f *Fixture[T]) Call(reason string, writes []string, call func(converge.Scope) error) {
	f.Helper()
	f.Terdut.ClearRequests()
	client := f.Target.Client
	if f.lists[client] == nil {
		f.lists[client] = inventory.New(client, inventory.Watcher{UserChanged: func(string) {}, TeamChanged: func(int64) {}}, time.Now)
	}
	f.Target.Inventory, f.saved = f.lists[client], f.Object.DeepCopy()
	scope := converge.Scope{
		Clock:  clock.RealClock{},
		Target: f.Target, Now: f.Now, Interval: f.Interval, DriftCheck: f.driftCheck, ServerDriftCheck: f.driftCheck, Generation: f.Object.GetGeneration(),
		Status: f.status, State: &f.memory, Events: &converge.EventRecorder{},
		Yield: func() {}, OwnedByOther: func(v1alpha1.Identity) bool { return false },
		Save: func(context.Context) error {
			f.saved = f.Object.DeepCopy()
			return nil
		},
	}
	err := call(scope)

	got := v1alpha1.ReasonApplied
	f.Message, f.Events = "", nil
	if errors.Is(err, converge.ErrRetry) {
		got = Retry
	} else if err != nil {
		got, f.Message = converge.Classify(err).Reason, converge.Classify(err).Message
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
	if f.AnyOrder {
		written, writes = slices.Sorted(slices.Values(written)), slices.Sorted(slices.Values(writes))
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
