package controller

import (
	"context"
	"errors"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Request is one reconcile of one object.
type Request[T Object[T]] struct {
	// Object is the request's own copy. Changes to its status are stored, also after an error.
	Object T
	Now    time.Time
	Events converge.EventRecorder

	controller *Controller[T]
	key        string
	state      *state[T]
	// stored is the object as the API server holds it.
	stored T
	// stale says that the cache has yet to show our last write.
	stale bool
	// driftCheck is when the object's current drift check fell due.
	driftCheck time.Time
	// leaveWorker lets kooper's worker go on to the next key.
	leaveWorker func()
}

func (c *Controller[T]) newRequest(key string, cached T) *Request[T] {
	s := c.stateOf(key, cached.GetUID())
	s.lock <- struct{}{}
	return c.requestFor(key, cached, s)
}

// requestFor builds a Request. The caller must hold the object's lock, which Request.close releases.
func (c *Controller[T]) requestFor(key string, cached T, s *state[T]) *Request[T] {
	now := c.manager.Clock.Now()
	c.mu.Lock()
	s.busy = true
	stale := s.newerThan(cached.GetResourceVersion(), now)
	c.mu.Unlock()
	return &Request[T]{
		Object: cached.DeepCopy(), Now: now,
		controller: c, key: key, state: s, stored: cached, stale: stale, driftCheck: c.manager.DriftChecks.LastDue(now, "", 0),
	}
}

func (r *Request[T]) close() {
	var none T
	c := r.controller
	defer func() { <-r.state.lock }()
	c.mu.Lock()
	r.state.busy = r.state.unsaved != none
	c.mu.Unlock()
	if _, exists := c.get(r.key); !exists {
		c.forget(r.key) // The object was deleted during the reconcile.
	}
}

// Refs describes the object as it is now.
func (r *Request[T]) Refs() refs.Object { return r.controller.describe(r.Object) }

// State is what the object's service remembers between reconciles.
func (r *Request[T]) State() *converge.ObjectState { return &r.state.service }

// Yield lets other objects be reconciled in this one's place, since it is about to wait.
func (r *Request[T]) Yield() {
	r.controller.limiter.Yield(r.key)
	r.leaveWorker()
}

// JoinDriftCheck has the object resynced together with the others of a team, or of a server if the
// team is 0. It gives when the team's current drift check fell due, and when the server's did.
func (r *Request[T]) JoinDriftCheck(server string, team int64) (teamCheck, serverCheck time.Time) {
	m := r.controller.manager
	r.driftCheck = m.DriftChecks.LastDue(r.Now, server, team)
	return r.driftCheck, m.DriftChecks.LastDue(r.Now, server, 0)
}

// EditOther lets a reconcile write to another object of its kind, between that object's own
// reconciles, and enqueues it. It returns converge.ErrRetry if that object is gone, is being deleted or is being reconciled.
func (r *Request[T]) EditOther(ctx context.Context, key string, edit func(*Request[T]) error) error {
	cached, exists := r.controller.get(key)
	if !exists || cached.GetDeletionTimestamp() != nil {
		return converge.ErrRetry
	}
	s := r.controller.stateOf(key, cached.GetUID())
	select {
	case s.lock <- struct{}{}:
	default:
		return converge.ErrRetry // Two objects that each waited to edit the other would wait for ever.
	}
	defer r.controller.enqueue(key)
	other := r.controller.requestFor(key, cached, s)
	defer other.close()
	err := other.flushStatus(ctx)
	if err == nil {
		err = edit(other)
	}
	if errors.Is(err, ErrFinalized) {
		return converge.ErrRetry
	}
	return err
}

func (r *Request[T]) log() *logrus.Entry {
	return r.controller.manager.Log.WithFields(logrus.Fields{"kind": r.controller.Name, "object": r.key})
}
