package operator

import (
	"context"
	"errors"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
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
		return h.finalize(ctx, req)
	case !obj.HasFinalizer():
		// The finalizer comes first, so that nothing exists in Terdut that a deletion could miss.
		if err := req.AddFinalizer(ctx); err != nil {
			return converge.Result{}, err
		}
	}
	return h.ensure(ctx, req)
}

func (h handler[T]) ensure(ctx context.Context, req *controller.Request[T]) (converge.Result, error) {
	result, err := h.lifecycle.Ensure(ctx, req)
	result.Active = req.State().LastActive.Update(result.Active, err, req.Object.GetGeneration(), req.Now, h.interval)
	return result, err
}

// finalize keeps an object working while its deletion waits for others. That can last for ever, as it does when the
// deletion has been reverted in Git.
func (h handler[T]) finalize(ctx context.Context, req *controller.Request[T]) (converge.Result, error) {
	waiting := h.lifecycle.Finalize(ctx, req)
	if waiting == nil {
		return converge.Result{}, req.RemoveFinalizer(ctx)
	}
	// Ensure keeps an InUse object working, but Ensure could also confirm an unconfirmed record. The object would then
	// gain the right to delete a resource that it never wrote. So Ensure is skipped for such a record.
	remote := req.Refs().Remote()
	if converge.Classify(waiting).Reason != v1alpha1.ReasonInUse || remote != nil && remote.Unconfirmed {
		return converge.Result{}, waiting
	}
	result, err := h.ensure(ctx, req)
	if errors.Is(err, converge.ErrRetry) {
		return result, err
	}
	if err == nil || converge.Classify(err).Routine {
		return result, waiting
	}
	failure := converge.Classify(err)
	return result, converge.Errorf(v1alpha1.ReasonInUse, "%s: %s. It is also being deleted, and is %s",
		failure.Reason, failure, waiting)
}
