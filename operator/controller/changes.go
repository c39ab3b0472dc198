package controller

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Change is one event of an informer. For an object that has appeared or gone, both sides are the same.
type Change[T any] struct {
	Before, After T
	// Edited says that the object appeared, went, got a new spec or began to be deleted. If it is
	// false, only the status or other metadata changed.
	Edited bool
	Gone   bool
}

func (c *Controller[T]) eventHandler() cache.TypedResourceEventHandlerFuncs[T] {
	var none T
	notify := func(change Change[T]) {
		if c.kind.OnChange != nil {
			c.kind.OnChange(change)
		}
	}
	return cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc: func(obj T) {
			notify(Change[T]{Before: obj, After: obj, Edited: true})
			c.enqueue(cache.MetaObjectToName(obj).String())
		},
		UpdateFunc: func(before, after T) {
			was, is := c.describe(before), c.describe(after)
			edited := was.GetUID() != is.GetUID() || was.GetGeneration() != is.GetGeneration() || was.Deleting() != is.Deleting()
			notify(Change[T]{Before: before, After: after, Edited: edited})
			// Our own writes need no second reconcile, but somebody else's removal of the finalizer or the status does.
			if edited || was.HasFinalizer() && !is.HasFinalizer() || was.Observed() && !is.Observed() {
				c.enqueue(is.Key())
			}
			if edited || mayUnblock(was, is) {
				c.manager.Graph.EnqueueBlocked(was)
			}
		},
		DeleteFunc: func(deleted cache.DeletedObject[T]) {
			c.enqueue(deleted.GetKey())
			if obj := deleted.OptionalObj; obj != none {
				notify(Change[T]{Before: obj, After: obj, Edited: true, Gone: true})
				c.manager.Graph.EnqueueBlocked(c.describe(obj))
			}
		},
	}
}

// mayUnblock says whether an object may have given up a claim, begun to wait for one, or stopped using another object.
func mayUnblock(was, is refs.Object) bool {
	ready := is.Ready()
	return was.Remote() != nil && !ptr.Equal(was.Remote(), is.Remote()) ||
		!slices.Equal(was.Users, is.Users) ||
		was.HasFinalizer() && !is.HasFinalizer() ||
		len(was.Previous()) != len(is.Previous()) ||
		ready.Status != metav1.ConditionTrue && ready != was.Ready()
}
