package operator

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// lifecycle is what differs between a server, a binding and the kinds that write to Terdut.
type lifecycle[T controller.Object[T]] interface {
	Ensure(context.Context, *controller.Request[T]) (converge.Result, error)
	// Finalize returns nil when the finalizer may be removed.
	Finalize(context.Context, *controller.Request[T]) error
}

// handler is the reconciler of every kind.
type handler[T controller.Object[T]] struct {
	lifecycle lifecycle[T]
	interval  time.Duration
}

func (h handler[T]) Reconcile(ctx context.Context, req *controller.Request[T]) (converge.Result, error) {
	switch obj := req.Refs(); {
	case obj.Deleting() && !obj.HasFinalizer():
		return converge.Result{}, controller.ErrFinalized
	case obj.Deleting():
		if err := h.lifecycle.Finalize(ctx, req); err != nil {
			return converge.Result{}, err
		}
		return converge.Result{}, req.RemoveFinalizer(ctx)
	case !obj.HasFinalizer():
		// The finalizer comes first, so that nothing exists in Terdut that a deletion could miss.
		if err := req.AddFinalizer(ctx); err != nil {
			return converge.Result{}, err
		}
	}
	result, err := h.lifecycle.Ensure(ctx, req)
	result.Active = req.State().LastActive.Update(result.Active, err, req.Object.GetGeneration(), req.Now, h.interval)
	return result, err
}
