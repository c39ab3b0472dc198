package operator

import (
	"context"
	"errors"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/controllertest"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/operator/connection"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

type deadmanSwitch = v1alpha1.TerdutDeadmanSwitch

const switchFinalizer = "terdut.ryuvia.com/terdutdeadmanswitch"

var opsTeam = v1alpha1.Identity{ID: 3, Name: "ops", CreatedAt: "1999-01-01T00:00:00Z"}

// cluster runs the real handler, lifecycle and controllers over fake APIs and a fake service. It
// starts with a server that is up, a binding, and the team "ops".
type cluster struct {
	t        *testing.T
	deps     *dependencies
	events   *record.FakeRecorder
	servers  *controllertest.API[*v1alpha1.TerdutServer]
	bindings *controllertest.API[*v1alpha1.TerdutServerBinding]
	teams    *controllertest.API[*v1alpha1.TerdutTeam]
	switches *controllertest.API[*deadmanSwitch]

	mu sync.Mutex
	// steps holds each object's writes and calls to its service, in order.
	steps map[string][]string
	// failing holds the error of a step, by the object's name and the step, as in "backup Delete".
	failing map[string]error
	// deletedIn is the target of the last Delete.
	deletedIn converge.Target
	// metadata holds the namespaces and CRDs that are not as usual, by name.
	metadata map[string]metav1.ObjectMeta
}

// withCluster runs a test on a fake clock.
func withCluster(t *testing.T, test func(*testing.T, *cluster)) {
	server, pool := probedServer(t) // A real socket would keep the fake clock from moving.
	synctest.Test(t, func(t *testing.T) {
		log := logrus.New()
		log.SetOutput(io.Discard)
		c := &cluster{t: t, events: record.NewFakeRecorder(100), steps: map[string][]string{}, failing: map[string]error{}, metadata: map[string]metav1.ObjectMeta{}}
		graph := &refs.Graph{}
		c.deps = &dependencies{graph: graph, pool: pool, informer: keepInformer, getMetadata: c.getMetadata, successorWait: defaultSuccessorWait, manager: controller.NewManager(controller.Options{
			ControllerName: v1alpha1.DefaultControllerName, ResyncInterval: 24 * time.Hour, Workers: 1,
			Log: log, Graph: graph, Recorder: c.events, Metrics: prometheus.NewRegistry(),
		})}
		c.servers = addKind(c, describeServer, idle[*v1alpha1.TerdutServer]{})
		c.bindings = addKind(c, describeBinding, idle[*v1alpha1.TerdutServerBinding]{})
		c.teams = addKind(c, describeTeam, withFakeService[*v1alpha1.TerdutTeam](c, teamKind{}))
		c.switches = addKind(c, describeSwitch, withFakeService[*deadmanSwitch](c, switchKind{}))

		serverRef := v1alpha1.ServerReference{Name: server.Name}
		team := &v1alpha1.TerdutTeam{ObjectMeta: named("ops"), Spec: v1alpha1.TerdutTeamSpec{ServerRef: serverRef, Name: "ops", DeletionPolicy: v1alpha1.DeletionPolicyDelete}}
		team.Status.Remote = &v1alpha1.Remote{Server: server.Name, ControllerName: v1alpha1.DefaultControllerName, Identity: opsTeam}
		c.servers.Put(server)
		c.bindings.Put(&v1alpha1.TerdutServerBinding{ObjectMeta: named("all"), Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: serverRef}})
		c.teams.Put(team)
		test(t, c)
	})
}

func (c *cluster) getMetadata(_ context.Context, _ schema.GroupVersionResource, name string) (*metav1.PartialObjectMetadata, error) {
	return &metav1.PartialObjectMetadata{ObjectMeta: c.metadata[name]}, c.step(name, "get")
}

func probedServer(t *testing.T) (*v1alpha1.TerdutServer, *connection.Pool) {
	terdutServer := httptest.NewServer(faketerdut.New(faketerdut.Options{APIKey: "key"}))
	defer terdutServer.Close()
	server := &v1alpha1.TerdutServer{
		ObjectMeta: metav1.ObjectMeta{Name: "main", UID: "main", Generation: 1}, Spec: v1alpha1.TerdutServerSpec{Endpoint: terdutServer.URL},
	}
	pool := connection.NewPool(connection.Config{
		Now:     time.Now,
		Secret:  func(v1alpha1.SecretKeyReference) (string, string, error) { return "key", "1", nil },
		Observe: func(string, terdut.Call) {},
	})
	if _, _, err := pool.Probe(t.Context(), server, time.Now()); err != nil {
		t.Fatal(err)
	}
	return server, pool
}

func addKind[T controller.Object[T]](c *cluster, describe func(T) refs.Object, l lifecycle[T]) *controllertest.API[T] {
	api := controllertest.NewAPI[T]()
	api.Admit = func(write controllertest.Write[T]) error { return c.step(write.Name, write.Verb) }
	if err := register(c.deps, l, controller.Kind[T]{Informer: api.Informer, Client: clusterScoped[T](api), Describe: describe}); err != nil {
		c.t.Fatal(err)
	}
	return api
}

// start reconciles every object once, as a new leader does. Since the informers send no events,
// an object is then reconciled again only when its controller has asked for that.
func (c *cluster) start() {
	stopped := make(chan error)
	go func() { stopped <- c.deps.manager.Run(c.t.Context(), c.t.Context()) }()
	c.t.Cleanup(func() {
		if err := <-stopped; err != nil {
			c.t.Error(err)
		}
	})
	c.pass(startTime)
}

// startTime is enough for kooper to start, and for a few quick retries. It is less than the first back-off.
const startTime = 400 * time.Millisecond

func (*cluster) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (c *cluster) step(name, step string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps[name] = append(c.steps[name], step)
	return c.failing[name+" "+step]
}

// fail has an object's step fail from now on, or succeed again if err is nil.
func (c *cluster) fail(name, step string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failing[name+" "+step] = err
}

func (c *cluster) stepsOf(name string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.steps[name])
}

func (c *cluster) wantSteps(name, want string) {
	c.t.Helper()
	if got := strings.Join(c.stepsOf(name), " "); got != want {
		c.t.Errorf("the steps of %s are %q, want %q", name, got, want)
	}
}

// wantReason checks a switch's Ready condition. The reason of one that no longer exists is gone.
func (c *cluster) wantReason(name, want string) {
	c.t.Helper()
	ready := metav1.Condition{Reason: gone}
	if obj := c.switches.Stored(name); obj != nil {
		ready = refs.Object{Status: &obj.Status.Status}.Ready()
	}
	if ready.Reason != want {
		c.t.Errorf("%s is %q (%s), want %q", name, ready.Reason, ready.Message, want)
	}
}

const gone = "gone"

// wantEvent takes events until it finds one that starts so. Each reads "type reason message".
func (c *cluster) wantEvent(prefix string) {
	c.t.Helper()
	for len(c.events.Events) > 0 {
		if strings.HasPrefix(<-c.events.Events, prefix) {
			return
		}
	}
	c.t.Errorf("no event starts with %q", prefix)
}

// fakeService is a real kind, except that Ensure and Delete only note that they were called.
type fakeService[T controller.Object[T]] struct {
	managedKind[T]
	*cluster
}

func withFakeService[T controller.Object[T]](c *cluster, kind managedKind[T]) managed[T] {
	return managed[T]{c.deps, fakeService[T]{kind, c}}
}

func (s fakeService[T]) Ensure(_ context.Context, scope converge.Scope, obj T) (converge.Result, error) {
	err := s.step(obj.GetName(), "Ensure")
	if err == nil && scope.Status.Remote == nil && len(scope.Status.Previous) > 0 {
		scope.Own(v1alpha1.Identity{ID: 8, Name: "nightly"})
	}
	return converge.Result{}, err
}

func (s fakeService[T]) Delete(_ context.Context, scope converge.Scope, obj T, _ v1alpha1.Record) error {
	s.mu.Lock()
	s.deletedIn = scope.Target
	s.mu.Unlock()
	return s.step(obj.GetName(), "Delete")
}

// idle is the lifecycle of the kinds that the tests only refer to.
type idle[T controller.Object[T]] struct{}

func (idle[T]) Ensure(context.Context, *controller.Request[T]) (converge.Result, error) {
	return converge.Result{}, nil
}

func (idle[T]) Finalize(context.Context, *controller.Request[T]) error { return nil }

var errDown = errors.New("it is down")

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "monitoring", Name: name, UID: types.UID(name), Generation: 1}
}

// newSwitch makes an object that wants the switch "nightly" in the team "ops", and then edits it.
func newSwitch(name string, edits ...func(*deadmanSwitch)) *deadmanSwitch {
	obj := &deadmanSwitch{ObjectMeta: named(name), Spec: v1alpha1.TerdutDeadmanSwitchSpec{
		TeamRef: v1alpha1.TeamReference{Name: "ops"}, Name: "nightly", DeletionPolicy: v1alpha1.DeletionPolicyDelete,
	}}
	for _, edit := range edits {
		edit(obj)
	}
	return obj
}

type edits = []func(*deadmanSwitch)

func withFinalizer(obj *deadmanSwitch) { obj.Finalizers = append(obj.Finalizers, switchFinalizer) }
func heldByOther(obj *deadmanSwitch)   { obj.Finalizers = append(obj.Finalizers, "example.com/other") }
func justDeleted(obj *deadmanSwitch)   { obj.DeletionTimestamp = new(metav1.Now()) }
func deleted(obj *deadmanSwitch)       { obj.DeletionTimestamp = aMinuteAgo() }
func unconfirmed(obj *deadmanSwitch)   { obj.Status.Remote.Unconfirmed = true }
func writing(obj *deadmanSwitch)       { obj.Status.Remote.Pending = "digest" }
func orphaning(obj *deadmanSwitch)     { obj.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan }
func suspended(obj *deadmanSwitch)     { obj.Spec.Suspend = true }

func aMinuteAgo() *metav1.Time { return new(metav1.NewTime(time.Now().Add(-time.Minute))) }

// applied gives the object its finalizer, and the status of one that is ready and holds the switch.
func applied(obj *deadmanSwitch) {
	withFinalizer(obj)
	obj.Status.Remote = &v1alpha1.Remote{
		Server: "main", ControllerName: v1alpha1.DefaultControllerName, Team: opsTeam, Identity: v1alpha1.Identity{ID: 7, Name: "nightly"},
	}
	obj.Status.LastApplied, obj.Status.GoneUsers = &v1alpha1.AppliedSwitch{Matcher: "job=backup"}, []string{"bob"}
	obj.Status.ObservedGeneration = obj.Generation
	obj.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonApplied}}
}

// reporting gives the object a false Ready condition.
func reporting(reason string) func(*deadmanSwitch) {
	return func(obj *deadmanSwitch) {
		obj.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason}}
	}
}

// remove takes an object out of the cluster at once, as removing its finalizers by hand would.
func remove[T controller.Object[T]](api *controllertest.API[T], name string) {
	obj := api.Stored(name)
	obj.SetDeletionTimestamp(new(metav1.Now()))
	obj.SetFinalizers(nil)
	api.Put(obj)
}
