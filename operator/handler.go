package operator

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/service"
)

// passTimeout bounds one pass, which at its longest clears a year of a schedule day by day.
const passTimeout = 2 * time.Minute

// slowPass is how long a worker stays with a pass. After that the pass goes on by itself, so that
// no number of slow servers can hold all the workers.
const slowPass = 250 * time.Millisecond

// lifecycle is what differs between a server, a binding and the kinds that write to Terdut.
type lifecycle[T object[T]] interface {
	Ensure(context.Context, *visit[T]) (service.Result, error)
	// Release returns nil when the finalizer may go.
	Release(context.Context, *visit[T]) error
}

// reconcile is the life of an object of any kind.
func (c *controller[T]) reconcile(ctx context.Context, v *visit[T]) (service.Result, error) {
	deleting := v.obj.GetDeletionTimestamp() != nil
	finalized := slices.Contains(v.obj.GetFinalizers(), c.finalizer)

	switch {
	case deleting && !finalized:
		return service.Result{}, errReleased

	case deleting:
		if err := c.lifecycle.Release(ctx, v); err != nil {
			return service.Result{}, err
		}
		return service.Result{}, v.removeFinalizer(ctx)

	case !finalized && c.finalizer != "":
		// First, so that nothing exists in Terdut that a deletion could miss.
		if err := v.addFinalizer(ctx); err != nil {
			return service.Result{}, err
		}
	}
	return c.lifecycle.Ensure(ctx, v)
}

// handle is what kooper calls. It runs one pass if this is the instance and the moment for it.
func (c *controller[T]) handle(term term, key string) {
	cached, exists := c.get(key)
	if !exists {
		c.queue.Add(key) // The retriever cleans up after it.
		return
	}
	outline := c.outline(cached)
	server, controllerName := c.shardOf(outline)
	if controllerName != c.ControllerName && !c.abandoned(outline, server) {
		c.forget(key)
		return
	}
	if !c.lanes.enter(server, key, !outline.observed()) {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer c.lanes.leave(key)
		c.visitOnce(term, key, cached)
	}()
	select {
	case <-done:
	case <-time.After(slowPass):
	}
}

func (c *controller[T]) visitOnce(term term, key string, cached T) {
	if !c.passes.TryRLock() {
		return // shutting down
	}
	defer c.passes.RUnlock()

	v := c.visit(key, cached)
	defer v.end()
	ctx, cancel := context.WithTimeout(term.work, passTimeout)
	defer cancel()

	result, err := c.attempt(ctx, v)
	if term.work.Err() != nil {
		err = service.ErrRetry // A request that we cut short says nothing about the server.
	}
	c.conclude(term.save, v, result, err)
}

// attempt keeps a fault in our own code to the one object that met it.
func (c *controller[T]) attempt(ctx context.Context, v *visit[T]) (result service.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			v.log().WithField("stack", string(debug.Stack())).Errorf("Recovered from a panic: %v", fault)
			err = fmt.Errorf("internal error, which the operator's log has more on: %v", fault)
		}
	}()
	if err := v.catchUp(ctx); err != nil {
		return service.Result{}, err
	}
	return c.reconcile(ctx, v)
}
