package simulate

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

const (
	// longestRetry tells a retry from a timer. Every retry is waited for, but only some timers are.
	longestRetry = time.Second
	// maxRounds ends a run whose objects keep waking each other.
	maxRounds = 10000
)

// SerialQueue takes the place of the operator's queues, workers and clock. It runs one reconcile at a time, in an order
// that depends on nothing but the objects. Where the operator would wait, it moves the clock.
type SerialQueue struct {
	now           time.Time
	driftCheck    time.Time
	byKind        map[string]*kindQueue
	syncInformers func() error
	// sleep suspends the reconcile that is running, until the given time.
	sleep func(until time.Time) bool
}

// Now moves the clock by a nanosecond, so that the operator can tell whether a read came before or after a write.
func (q *SerialQueue) Now() time.Time {
	q.now = q.now.Add(time.Nanosecond)
	return q.now
}

// After lets other reconciles run, and returns once the delay has passed. Only a reconcile may call it.
func (q *SerialQueue) After(delay time.Duration) <-chan time.Time {
	own := q.sleep
	own(q.now.Add(delay))
	q.sleep = own

	passed := make(chan time.Time, 1)
	passed <- q.now
	return passed
}

// LastDue gives the start of the present run, which is a drift check for every team.
func (q *SerialQueue) LastDue(time.Time, string, int64) time.Time { return q.driftCheck }

func (q *SerialQueue) advanceTo(moment time.Time) {
	if moment.After(q.now) {
		q.now = moment
	}
}

// runUntilIdle reconciles until nothing is due, and nothing that is worth waiting for falls due by the deadline.
func (q *SerialQueue) runUntilIdle(ctx context.Context, deadline time.Time) error {
	q.driftCheck = q.Now()
	for range maxRounds {
		idle, err := q.round(ctx)
		if err != nil || idle && !q.skipToNextTimer(deadline) {
			return err
		}
	}
	return errors.New("the objects never come to rest")
}

// round reconciles what is due, kind by kind.
func (q *SerialQueue) round(ctx context.Context) (idle bool, err error) {
	idle, err = true, q.syncInformers()
	for _, kind := range v1alpha1.Kinds {
		if queue := q.byKind[kind.Name]; queue.due.Len() > 0 && err == nil {
			idle, err = false, q.drain(ctx, queue)
		}
	}
	return idle, err
}

// reconcile is a reconcile as a coroutine, which stops wherever it calls After.
type reconcile struct {
	resume  func() (wakesAt time.Time, asleep bool)
	wakesAt time.Time
}

// drain reconciles the keys that are due. Those that wait for a read-back go on after the others have had their turn,
// and so share that read as they do in a pod.
func (q *SerialQueue) drain(ctx context.Context, queue *kindQueue) (err error) {
	var batch []reconcile
	for _, key := range sets.List(queue.due) {
		resume, _ := iter.Pull(func(sleep func(time.Time) bool) { // Each runs to its end, so none needs stopping.
			q.sleep = sleep
			queue.due.Delete(key)
			queue.runner.ReconcileNow(ctx, key)
		})
		batch = append(batch, reconcile{resume: resume})
	}
	for len(batch) > 0 {
		var sleeping []reconcile
		for _, r := range batch {
			q.advanceTo(r.wakesAt)
			if wakesAt, asleep := r.resume(); asleep {
				sleeping = append(sleeping, reconcile{r.resume, wakesAt})
			}
			err = errors.Join(err, q.syncInformers())
		}
		batch = sleeping
	}
	return errors.Join(err, ctx.Err())
}

// skipToNextTimer moves the clock to the next timer that is worth waiting for, if one comes before the deadline.
func (q *SerialQueue) skipToNextTimer(deadline time.Time) bool {
	var times []time.Time
	for _, queue := range q.byKind {
		maps.DeleteFunc(queue.timers, func(key string, t timer) bool {
			obj, exists := queue.runner.Object(key)
			return !exists || t.at.After(deadline) || !t.isRetry && !finishesAnEdit(obj)
		})
		for _, t := range queue.timers {
			times = append(times, t.at)
		}
	}
	if len(times) == 0 {
		return false
	}
	q.advanceTo(slices.MinFunc(times, time.Time.Compare))
	for _, queue := range q.byKind {
		for key, t := range queue.timers {
			if !t.at.After(q.now) {
				queue.due.Insert(key)
				delete(queue.timers, key)
			}
		}
	}
	return true
}

// finishesAnEdit says whether an object's timer is part of applying an edit, as the wait for a successor and the wait
// before an old key is revoked are. The other timers are for midnight and for pauses, which come whatever is applied.
func finishesAnEdit(obj refs.Object) bool {
	_, isSource := obj.Object.(*v1alpha1.TerdutAlertSource)
	return obj.Deleting() || len(obj.Previous()) > 0 || isSource
}

// kindQueue is the controller.Queue of one kind.
type kindQueue struct {
	clock  *SerialQueue
	runner controller.Runner
	due    sets.Set[string]
	timers map[string]timer
}

type timer struct {
	at      time.Time
	isRetry bool
}

func (q *SerialQueue) forKind(runner controller.Runner) controller.Queue {
	queue := &kindQueue{clock: q, runner: runner, due: sets.New[string](), timers: map[string]timer{}}
	q.byKind[runner.Kind()] = queue
	return queue
}

func (q *kindQueue) AddAfter(key string, delay time.Duration) {
	at := q.clock.now.Add(delay)
	earlier, isSet := q.timers[key]
	switch {
	case delay <= 0:
		q.due.Insert(key)
	case !isSet || at.Before(earlier.at):
		q.timers[key] = timer{at: at, isRetry: delay < longestRetry}
	}
}
