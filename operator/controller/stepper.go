package controller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/operator/refs"
)

const (
	// soonestRetry is how soon a reconcile that ends in converge.ErrRetry is repeated.
	soonestRetry = 10 * time.Millisecond
	// longestRetry tells a retry, which is always waited for, from a timer, which only may be.
	longestRetry = time.Second
	// maxRounds ends a Settle whose objects keep waking each other.
	maxRounds = 10000
)

// Stepper takes the place of the queues, the workers and the clock. It reconciles one object at a time, in an order
// that depends on nothing but the objects, and skips the waits. It is for one goroutine.
type Stepper struct {
	Now time.Time
	// Order has the kinds, in the order in which a round takes them.
	Order []string
	// Sync brings the caches up to date. It is called before each reconcile.
	Sync func() error
	// Awaited says whether an object's timer is part of applying a change, as the wait for a successor is.
	Awaited func(refs.Object) bool

	queues map[string]*steppedQueue
	// driftCheck is by the wall clock, as the age of a list is.
	driftCheck time.Time
}

type steppedQueue struct {
	process func(ctx context.Context, key string)
	get     func(key string) (refs.Object, bool)
	due     sets.Set[string]
	timers  map[string]timer
}

type timer struct {
	at      time.Time
	isRetry bool
}

func addToStepper[T Object[T]](s *Stepper, c *Controller[T]) {
	c.queue.ShutDown()
	if s.queues == nil {
		s.queues = map[string]*steppedQueue{}
	}
	s.queues[c.Name] = &steppedQueue{
		due: sets.New[string](), timers: map[string]timer{},
		process: func(ctx context.Context, key string) {
			if cached, exists := c.get(key); exists {
				c.process(drainContexts{work: ctx, save: ctx}, key, cached, func() {})
			} else {
				c.forget(key)
			}
		},
		get: func(key string) (obj refs.Object, exists bool) {
			cached, exists := c.get(key)
			if exists {
				obj = c.describe(cached)
			}
			return obj, exists
		},
	}
}

func (s *Stepper) enqueueAfter(kind, key string, delay time.Duration) {
	queue, at := s.queues[kind], s.Now.Add(delay)
	earlier, isSet := queue.timers[key]
	switch {
	case delay <= 0:
		queue.due.Insert(key)
	case !isSet || at.Before(earlier.at):
		queue.timers[key] = timer{at: at, isRetry: delay < longestRetry}
	}
}

// Recheck enqueues an object, as its drift check would.
func (s *Stepper) Recheck(obj refs.Object) { s.enqueueAfter(obj.Kind, obj.Key(), 0) }

// Settle reconciles until nothing is due, and nothing awaited falls due by the deadline. It uses no list from before.
func (s *Stepper) Settle(ctx context.Context, deadline time.Time) error {
	s.driftCheck = time.Now()
	for range maxRounds {
		idle, err := s.round(ctx)
		if err != nil || idle && !s.advance(deadline) {
			return err
		}
	}
	return errors.New("the objects never come to rest")
}

// round takes each kind in turn. It takes the first retries of a kind before the next kind, since a read-back is one.
func (s *Stepper) round(ctx context.Context) (idle bool, err error) {
	idle, err = true, s.Sync()
	for _, kind := range s.Order {
		queue := s.queues[kind]
		for pass := 0; pass < 2 && queue.due.Len() > 0 && err == nil; pass++ {
			idle, err = false, s.drain(ctx, queue)
			s.Now = s.Now.Add(soonestRetry)
			queue.release(func(t timer) bool { return t.isRetry && !t.at.After(s.Now) })
		}
	}
	return idle, err
}

func (s *Stepper) drain(ctx context.Context, queue *steppedQueue) error {
	for _, key := range sets.List(queue.due) {
		queue.due.Delete(key)
		queue.process(ctx, key)
		if err := errors.Join(ctx.Err(), s.Sync()); err != nil {
			return err
		}
	}
	return nil
}

func (q *steppedQueue) release(isDue func(timer) bool) {
	for key, t := range q.timers {
		if isDue(t) {
			q.due.Insert(key)
			delete(q.timers, key)
		}
	}
}

// advance moves the clock to the next timer that is waited for, if there is one before the deadline.
func (s *Stepper) advance(deadline time.Time) bool {
	var times []time.Time
	for _, queue := range s.queues {
		maps.DeleteFunc(queue.timers, func(key string, t timer) bool {
			obj, exists := queue.get(key)
			return !exists || t.at.After(deadline) || !t.isRetry && !s.Awaited(obj)
		})
		for _, t := range queue.timers {
			times = append(times, t.at)
		}
	}
	if len(times) == 0 {
		return false
	}
	if next := slices.MinFunc(times, time.Time.Compare); next.After(s.Now) {
		s.Now = next
	}
	for _, queue := range s.queues {
		queue.release(func(t timer) bool { return !t.at.After(s.Now) })
	}
	return true
}

// now is the Stepper's time, if there is one.
func (m *Manager) now() time.Time {
	if m.Stepper != nil {
		return m.Stepper.Now
	}
	return time.Now()
}

func (m *Manager) lastDue(now time.Time, server string, team int64) time.Time {
	if m.Stepper != nil {
		return m.Stepper.driftCheck
	}
	return m.resync.lastDue(now, server, team)
}
