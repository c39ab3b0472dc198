package controller

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Scheduling decides when objects are reconciled. What is left nil is the real thing: the wall clock, drift checks that
// are spread over the resync interval, and a queue that feeds kooper's workers.
type Scheduling struct {
	Clock       converge.Clock
	DriftChecks DriftChecks
	NewQueue    func(Runner) Queue
}

// DriftChecks times the drift checks.
type DriftChecks interface {
	// LastDue gives the last moment, no later than now, at which a team fell due. Team 0 is the server itself.
	LastDue(now time.Time, server string, team int64) time.Time
}

// Queue takes the keys of one kind's objects, and has each reconciled once its delay has passed.
type Queue interface {
	AddAfter(key string, delay time.Duration)
}

// Runner is a controller, for a Queue that runs the reconciles itself.
type Runner interface {
	Kind() string
	// Object gives the cached object.
	Object(key string) (obj refs.Object, exists bool)
	// ReconcileNow reconciles an object on the caller's goroutine. It must not run twice at once for one key.
	ReconcileNow(ctx context.Context, key string)
}

// workQueue is the Queue that feeds kooper's workers.
type workQueue struct {
	workqueue.TypedDelayingInterface[string]
	// leading lets keys in. A standby would never drain the queue, and a new leader reconciles all objects anyway.
	leading atomic.Bool
}

func (q *workQueue) AddAfter(key string, delay time.Duration) {
	if q.leading.Load() {
		q.TypedDelayingInterface.AddAfter(key, delay)
	}
}

// Kind gives the name of the controller's kind.
func (c *Controller[T]) Kind() string { return c.Name }

// Object gives the cached object.
func (c *Controller[T]) Object(key string) (obj refs.Object, exists bool) {
	cached, exists := c.get(key)
	if exists {
		obj = c.describe(cached)
	}
	return obj, exists
}

// ReconcileNow reconciles an object on the caller's goroutine, whichever instance's it is.
func (c *Controller[T]) ReconcileNow(ctx context.Context, key string) {
	if cached, exists := c.get(key); exists {
		c.process(drainContexts{work: ctx, save: ctx}, key, cached, func() {})
	} else {
		c.forget(key)
	}
}
