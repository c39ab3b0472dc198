package controller

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/controllertest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// The tests use a TerdutUser, since it refers straight to a server and needs no binding.
type (
	user      = v1alpha1.TerdutUser
	userWrite = controllertest.Write[*user]
)

const (
	alice          = "alice"
	userFinalizer  = "terdut.ryuvia.com/terdutuser"
	resyncInterval = 10 * time.Minute
	// never is the delay of an object that has not been enqueued.
	never time.Duration = -1
)

// fixture is a leading controller that does not run: a test calls it once for each reconcile.
type fixture struct {
	*Controller[*user]
	t       *testing.T
	users   *controllertest.API[*user]
	servers *controllertest.API[*v1alpha1.TerdutServer]
	events  *record.FakeRecorder
	queue   *delayRecorder

	// work is what the reconciler does, and seen is each object that it was given.
	work func(*Request[*user]) (converge.Result, error)
	seen []*user
	// refuse, if set, answers a write in place of the API. Refused writes count among the writes.
	refuse func(userWrite) error
	writes []userWrite
}

// delayRecorder is a queue that notes only the last delay.
type delayRecorder struct {
	workqueue.TypedDelayingInterface[string]
	delay time.Duration
}

func (q *delayRecorder) AddAfter(_ string, delay time.Duration) { q.delay = delay }

// withFixture runs a test on a fake clock, with a new user alice on the server "main".
func withFixture(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{
			t: t, users: controllertest.NewAPI[*user](), servers: controllertest.NewAPI[*v1alpha1.TerdutServer](),
			events: record.NewFakeRecorder(100), queue: &delayRecorder{delay: never}, work: returning(nil),
		}
		f.users.Admit = func(write userWrite) error {
			if f.writes = append(f.writes, write); f.refuse != nil {
				return f.refuse(write)
			}
			return nil
		}
		log := logrus.New()
		log.SetOutput(io.Discard)
		manager := NewManager(Options{
			ControllerName: v1alpha1.DefaultControllerName, ResyncInterval: resyncInterval, Workers: 1,
			Log: log, Graph: &refs.Graph{}, Recorder: f.events, Metrics: prometheus.NewRegistry(),
		})
		servers, serversErr := New(manager, Kind[*v1alpha1.TerdutServer]{
			Informer: f.servers.Informer,
			Describe: func(obj *v1alpha1.TerdutServer) refs.Object {
				return refs.Object{Status: &obj.Status, Server: obj.Name}
			},
		})
		users, usersErr := New(manager, Kind[*user]{
			Informer: f.users.Informer, Client: func(string) Writer[*user] { return f.users }, Reconciler: f,
			Describe: func(obj *user) refs.Object {
				return refs.Object{Managed: &obj.Status.ManagedStatus, Server: obj.Spec.ServerRef.Name}
			},
		})
		if err := errors.Join(serversErr, usersErr); err != nil {
			t.Fatal(err)
		}
		servers.work.ShutDown()
		users.work.ShutDown()
		f.Controller, users.work.TypedDelayingInterface = users, f.queue
		users.work.leading.Store(true)

		f.servers.Put(&v1alpha1.TerdutServer{ObjectMeta: metav1.ObjectMeta{Name: "main"}})
		f.users.Put(&user{
			ObjectMeta: metav1.ObjectMeta{Name: alice, UID: "first", Generation: 1, Finalizers: []string{userFinalizer}},
			Spec:       v1alpha1.TerdutUserSpec{ServerRef: v1alpha1.ServerReference{Name: "main"}},
		})
		test(t, f)
	})
}

func (f *fixture) Reconcile(_ context.Context, req *Request[*user]) (converge.Result, error) {
	f.seen = append(f.seen, req.Object.DeepCopy())
	return f.work(req)
}

// handleAlice does what kooper would, and gives the delay with which alice was enqueued again.
func (f *fixture) handleAlice() time.Duration {
	f.queue.delay, f.writes = never, nil
	f.handle(drainContexts{work: f.t.Context(), save: f.t.Context()}, alice)
	return f.queue.delay
}

// edit changes alice as another client of the API server would.
func (f *fixture) edit(change func(*user)) {
	obj := f.users.Stored(alice)
	change(obj)
	f.users.Put(obj)
}

// stored describes alice as the API server holds her.
func (f *fixture) stored() refs.Object { return f.describe(f.users.Stored(alice)) }

func returning(err error) func(*Request[*user]) (converge.Result, error) {
	return func(*Request[*user]) (converge.Result, error) { return converge.Result{Summary: "all is well"}, err }
}

var created = v1alpha1.Remote{Server: "main", ControllerName: v1alpha1.DefaultControllerName, Identity: v1alpha1.Identity{ID: 7, Name: alice}}

// creating stands for a reconcile that learns something which must not be lost.
func creating(req *Request[*user]) (converge.Result, error) {
	req.Object.Status.Remote = new(created)
	return converge.Result{}, nil
}
