package controller

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// cacheLag is how long we wait for the cache to show our own write. The wait has an end because
// resource versions go backwards when etcd is restored.
const cacheLag = time.Minute

// state is what a controller remembers of an object between reconciles.
type state[T any] struct {
	// Other objects' reconciles read these, under the controller's lock.
	uid       types.UID
	busy      bool   // a Request is open, or unsaved is set
	written   string // the resource version of our last write
	writtenAt time.Time

	// lock is held by the object's one Request, which alone uses the fields below.
	lock    chan struct{}
	unsaved T    // a copy whose status could not be stored
	refused bool // the CRD has been too old for the status
	// finalized says that our finalizer is gone, which the cache may not show yet.
	finalized bool
	notReady  episode
	service   converge.ObjectState
}

// stateOf gives an object's state, which starts afresh if another object of the same name has replaced it.
func (c *Controller[T]) stateOf(key string, uid types.UID) *state[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.states[key]; s == nil || s.uid != uid {
		c.states[key] = &state[T]{uid: uid, lock: make(chan struct{}, 1)}
		c.failures.Forget(key)
		c.retries.Forget(key)
	}
	return c.states[key]
}

// forget drops all that is remembered of an object that is gone, or is another instance's.
func (c *Controller[T]) forget(key string) {
	c.limiter.Cancel(key)
	c.failures.Forget(key)
	c.retries.Forget(key)
	c.manager.Graph.Forget(c.Name, key)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.states, key)
}

// newerThan says whether we have written a newer resource version than this one.
func (s *state[T]) newerThan(version string, now time.Time) bool {
	order, err := resourceversion.CompareResourceVersion(version, s.written)
	return s.written != "" && err == nil && order < 0 && now.Sub(s.writtenAt) < cacheLag
}

// StatusNotCached says whether the object is being reconciled, or has a status that the cache does not show yet.
func (c *Controller[T]) StatusNotCached(obj refs.Object) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.states[obj.Key()]
	return s != nil && (s.busy || s.newerThan(obj.GetResourceVersion(), c.manager.Clock.Now()))
}

// markUnfinishedWrites assumes that the previous leader died with writes to Terdut in flight. Any object
// that has a record may have been writing, unless it is Ready for its present spec and its record is confirmed.
func (c *Controller[T]) markUnfinishedWrites() {
	for _, obj := range c.manager.Graph.All(c.Name) {
		remote := obj.Remote()
		if remote != nil && (remote.Unconfirmed || !obj.Observed() || obj.Ready().Status != metav1.ConditionTrue) {
			c.stateOf(obj.Key(), obj.GetUID()).service.MarkWriteInFlight(c.manager.Clock.Now(), nil)
		}
	}
}
