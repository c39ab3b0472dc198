package controller

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

func TestOnlyAChangeThatNeedsWorkEnqueuesTheObject(t *testing.T) {
	unchanged := func(*user) {}
	noFinalizer := func(obj *user) { obj.Finalizers = nil }
	noStatus := func(obj *user) { obj.Status.ObservedGeneration = 0 }
	for name, c := range map[string]struct {
		before, after    func(*user)
		enqueued, edited bool
	}{
		"a new spec":            {unchanged, func(obj *user) { obj.Generation++ }, true, true},
		"a deletion":            {unchanged, func(obj *user) { obj.DeletionTimestamp = new(metav1.Now()) }, true, true},
		"a replacement":         {unchanged, func(obj *user) { obj.UID = "second" }, true, true},
		"the finalizer removed": {unchanged, noFinalizer, true, false},
		"the status removed":    {unchanged, noStatus, true, false},
		"our finalizer write":   {noFinalizer, unchanged, false, false},
		"our status write":      {noStatus, unchanged, false, false},
		"a new label":           {unchanged, func(obj *user) { obj.Labels = map[string]string{"tier": "gold"} }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				var edited []bool
				f.kind.OnChange = func(change Change[*user]) { edited = append(edited, change.Edited) }
				f.edit(func(obj *user) { obj.Status.ObservedGeneration = obj.Generation })
				before, after := f.users.Stored(alice), f.users.Stored(alice)
				c.before(before)
				c.after(after)

				f.eventHandler().UpdateFunc(before, after)
				if enqueued := f.queue.delay == 0; enqueued != c.enqueued || !slices.Equal(edited, []bool{c.edited}) {
					t.Errorf("enqueued %t, Edited %v; want %t and [%t]", enqueued, edited, c.enqueued, c.edited)
				}
			})
		})
	}
}

func TestTheLeaderQueuesWhatComesAndGoesAndAStandbyQueuesNothing(t *testing.T) {
	for name, event := range map[string]func(*fixture, *user){
		"added":                    func(f *fixture, obj *user) { f.eventHandler().AddFunc(obj) },
		"deleted":                  func(f *fixture, obj *user) { f.eventHandler().DeleteFunc(cache.DeletedObject[*user]{OptionalObj: obj}) },
		"needed by another object": func(f *fixture, obj *user) { f.manager.Graph.EnqueueAfter(f.Name, obj.Name, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(t *testing.T, f *fixture) {
				for _, leading := range []bool{false, true} {
					f.Controller.work.leading.Store(leading)
					if event(f, f.users.Stored(alice)); (f.queue.delay != never) != leading {
						t.Errorf("leading %t, enqueued %t", leading, !leading)
					}
				}
			})
		})
	}
}
