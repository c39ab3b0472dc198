package controller

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func TestAPanicIsReportedOnItsObjectAndLosesNothing(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.work = func(req *Request[*user]) (converge.Result, error) {
			_, _ = creating(req)
			panic("a bug")
		}
		delay := f.handleAlice()
		if ready := f.stored().Ready(); ready.Reason != v1alpha1.ReasonServerError || !strings.Contains(ready.Message, "a bug") {
			t.Errorf("Ready is %+v, want a ServerError that names the panic", ready)
		}
		if f.stored().Remote() == nil || delay != firstBackOff {
			t.Errorf("status.remote is %v, and the next try is in %s; want a record and %s", f.stored().Remote(), delay, firstBackOff)
		}

		f.work = returning(nil)
		f.handleAlice()
		if ready := f.stored().Ready(); ready.Status != metav1.ConditionTrue {
			t.Errorf("after the next reconcile, Ready is %+v", ready)
		}
	})
}

func TestAnotherInstancesObjectIsLeftAlone(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		f.handleAlice()
		server := f.servers.Stored("main")
		server.Spec.ControllerName = "example.com/west"
		f.servers.Put(server)
		f.edit(func(obj *user) { obj.Generation++ })
		f.seen = nil

		if delay := f.handleAlice(); len(f.seen) != 0 || len(f.writes) != 0 || delay != never {
			t.Errorf("%d reconciles, %d writes, enqueued after %s; want none of them", len(f.seen), len(f.writes), delay)
		}
		if len(f.states) != 0 {
			t.Error("the object is still remembered")
		}
	})
}

func TestAnyInstanceFinalizesAnObjectThatLeadsToNoServer(t *testing.T) {
	for name, c := range map[string]struct {
		server, finalizer string
		remote            *v1alpha1.Remote
		deletedFor        time.Duration // zero while it is not deleted
		finalized         bool
		delay             time.Duration
	}{
		"not deleted":                  {server: "missing", finalizer: userFinalizer, delay: never},
		"just deleted":                 {server: "missing", finalizer: userFinalizer, deletedFor: time.Second, delay: abandonedAfter - time.Second},
		"deleted long enough":          {server: "missing", finalizer: userFinalizer, deletedFor: abandonedAfter, finalized: true, delay: never},
		"on another's server":          {server: "main", finalizer: userFinalizer, deletedFor: time.Hour, delay: never},
		"recorded on another's server": {server: "missing", remote: &created, finalizer: userFinalizer, deletedFor: time.Hour, delay: never},
		"held by someone else":         {server: "missing", finalizer: "example.com/other", deletedFor: time.Hour, delay: never},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				f.manager.ControllerName = "example.com/west"
				f.work = func(req *Request[*user]) (converge.Result, error) {
					return converge.Result{}, req.RemoveFinalizer(t.Context())
				}
				f.edit(func(obj *user) {
					obj.Spec.ServerRef.Name, obj.Finalizers, obj.Status.Remote = c.server, []string{c.finalizer}, c.remote
					if c.deletedFor != 0 {
						obj.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(-c.deletedFor)}
					}
				})
				delay := f.handleAlice()
				reconciled, gone := len(f.seen) > 0, f.users.Stored(alice) == nil
				if reconciled != c.finalized || gone != c.finalized || delay != c.delay {
					t.Errorf("reconciled %t, gone %t, enqueued after %s; want both %t, and %s", reconciled, gone, delay, c.finalized, c.delay)
				}
			})
		})
	}
}
