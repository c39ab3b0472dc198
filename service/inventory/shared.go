package inventory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Freshness is how old a list may be when a write is decided on it.
const Freshness = 2 * time.Second

// failureLife is how long the error of a failed read is returned to later callers, so that a team of a thousand objects
// does not send a thousand requests to a server that is in trouble.
const failureLife = 250 * time.Millisecond

var errAbandoned = errors.New("the shared read was abandoned")

// Shared is one read that many objects use. At most one request for it is in flight.
type Shared[V any] struct {
	fetch func(context.Context) (V, error)
	now   func() time.Time
	// changed, if set, is called under the lock with the previous and the new value after a successful read.
	changed func(before, after V)
	// oncePerCheck keeps a failed read from being repeated before the next drift check. It suits a list that is only
	// used for reports, so that no write waits for it.
	oncePerCheck bool

	mu          sync.Mutex
	last        *reading[V]
	lastGood    *reading[V]
	flight      *reading[V]
	staleBefore time.Time
	// written has the time of our last write to each resource, by name. The next read of the list clears the entry.
	written map[string]time.Time
}

// Part is a list, or some resources of one, that a write changes.
type Part interface {
	// Invalidate makes the next reader of this part read the list again.
	Invalidate()
	// NextRead is when to read the write back, so that other writers can share the request.
	NextRead() time.Time
}

type reading[V any] struct {
	started, finished time.Time
	done              chan struct{}
	value             V
	err               error
	// amendments are our own writes that finished while the request was in flight.
	amendments []func(V)
}

// Get gives the list, and reads it again if the last read began before notBefore. It also reads again if we have since
// written to the whole list, or to a resource with one of the names. The value is shared, and must not be changed.
func (s *Shared[V]) Get(ctx context.Context, notBefore time.Time, names ...string) (V, error) {
	s.mu.Lock()
	notBefore = slices.MaxFunc([]time.Time{notBefore, s.lastWrite(names)}, time.Time.Compare)
	for {
		if last := s.last; last != nil && !last.started.Before(notBefore) && (s.oncePerCheck || !last.expired(s.now())) {
			s.mu.Unlock()
			return last.value, last.err
		}
		flight := s.flight
		if flight == nil {
			return s.read(ctx)
		}
		s.mu.Unlock()
		<-flight.done // The request's own timeout bounds the wait.
		s.mu.Lock()
	}
}

// LastGood gives the last read that succeeded, unless that began before notBefore or before our last write to the list.
func (s *Shared[V]) LastGood(notBefore time.Time) (value V, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if good := s.lastGood; good != nil && !good.started.Before(notBefore) && !good.started.Before(s.staleBefore) {
		return good.value, true
	}
	return value, false
}

func (s *Shared[V]) lastWrite(names []string) time.Time {
	last := s.staleBefore
	for _, name := range names {
		if written := s.written[strings.ToLower(name)]; written.After(last) {
			last = written
		}
	}
	return last
}

// read is entered with the lock held, and releases it.
func (s *Shared[V]) read(ctx context.Context) (V, error) {
	flight := &reading[V]{started: s.now(), done: make(chan struct{}), err: errAbandoned}
	s.flight = flight
	s.mu.Unlock()

	defer s.finish(flight) // Also after a panic, which must not leave the others waiting.
	flight.value, flight.err = s.fetch(ctx)
	return flight.value, flight.err
}

func (s *Shared[V]) finish(flight *reading[V]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer close(flight.done)

	flight.finished = s.now()
	s.last, s.flight = flight, nil
	if flight.err != nil {
		return
	}
	maps.DeleteFunc(s.written, func(_ string, written time.Time) bool { return written.Before(flight.started) })
	for _, amend := range flight.amendments {
		amend(flight.value)
	}
	if s.changed != nil && s.lastGood != nil {
		s.changed(s.lastGood.value, flight.value)
	}
	s.lastGood = flight
}

// expired says whether a failed read should be repeated. A definite answer, such as "no such route", never expires.
func (r *reading[V]) expired(now time.Time) bool {
	switch terdut.KindOf(r.err) {
	case terdut.Absent, terdut.Forbidden, terdut.NotFound:
		return false
	default:
		return r.err != nil && now.Sub(r.finished) > failureLife
	}
}

// Invalidate makes the next Get read again. Call it after a write, whatever its outcome.
func (s *Shared[V]) Invalidate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staleBefore = s.now()
}

// NextRead is at once, since only one object writes to a list that is invalidated as a whole.
func (s *Shared[V]) NextRead() time.Time { return time.Time{} }

// amend applies a write of ours to the last read, and to one in flight, which may have missed it.
func (s *Shared[V]) amend(change func(V)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastGood != nil {
		change(s.lastGood.value)
	}
	if s.flight != nil {
		s.flight.amendments = append(s.flight.amendments, change)
	}
}
