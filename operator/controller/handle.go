package controller

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

const (
	// ReconcileTimeout bounds one reconcile, which at its longest clears a year of a schedule day by day.
	ReconcileTimeout = 2 * time.Minute
	// workerPatience is how long a worker waits for a reconcile. After that the reconcile goes on by
	// itself, so that no number of slow servers can hold all the workers.
	workerPatience = 250 * time.Millisecond
	// abandonedAfter is how long the instance with the default name has to finalize an object that
	// leads to no server. After that any instance does it, since the default one may not exist.
	abandonedAfter = time.Minute
)

// handle is what kooper calls. It starts a reconcile if the object is this instance's, and its
// server has room for one more.
func (c *Controller[T]) handle(drain drainContexts, key string) {
	cached, exists := c.get(key)
	if !exists {
		c.enqueue(key) // The retriever will see that it is gone, and drop its state.
		return
	}
	obj := c.describe(cached)
	server, controllerName := c.manager.Graph.ShardOf(obj)
	if controllerName != c.manager.ControllerName && !c.abandoned(obj, server) {
		c.forget(key)
		return
	}
	if !c.limiter.TryAcquire(server, key, !obj.Observed()) {
		return
	}
	working, leaveWorker := context.WithCancel(context.Background())
	go func() {
		defer leaveWorker()
		defer c.limiter.Release(key)
		c.process(drain, key, cached, leaveWorker)
	}()
	select {
	case <-working.Done():
	case <-time.After(workerPatience):
	}
}

// abandoned says whether the object leads to no server and has waited abandonedAfter to be finalized. If it is still
// waiting, it is enqueued for the end of the wait.
func (c *Controller[T]) abandoned(obj refs.Object, server string) bool {
	if server != "" || !obj.Deleting() || !obj.HasFinalizer() {
		return false
	}
	wait := abandonedAfter - c.manager.Clock.Now().Sub(obj.GetDeletionTimestamp().Time)
	if wait > 0 {
		c.EnqueueAfter(obj.Key(), wait)
	}
	return wait <= 0
}

func (c *Controller[T]) process(drain drainContexts, key string, cached T, leaveWorker func()) {
	if !c.manager.draining.TryAcquire(1) {
		return // The operator is stopping.
	}
	defer c.manager.draining.Release(1)

	req := c.newRequest(key, cached)
	defer req.close()
	req.leaveWorker = leaveWorker
	ctx, cancel := context.WithTimeout(drain.work, ReconcileTimeout)
	defer cancel()
	result, err := c.reconcile(ctx, req)
	if drain.work.Err() != nil {
		err = converge.ErrRetry // A request that we cut short says nothing about the server.
	}
	req.summarize(drain.save, result, err)
}

// reconcile turns a panic into an error, so that a bug affects only the object that met it.
func (c *Controller[T]) reconcile(ctx context.Context, req *Request[T]) (result converge.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			req.log().WithField("stack", string(debug.Stack())).Errorf("Recovered from a panic: %v", fault)
			err = fmt.Errorf("internal error, which the operator's log has more on: %v", fault)
		}
	}()
	if req.state.finalized {
		return converge.Result{}, ErrFinalized
	}
	if err := req.flushStatus(ctx); err != nil {
		return converge.Result{}, err
	}
	return c.kind.Reconciler.Reconcile(ctx, req)
}
