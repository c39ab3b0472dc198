package operator

import (
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/terdut-operator/terdut-operator/service"
)

// cacheLag is how long a cached copy that is older than our own write is waited out. It is not
// for ever, since versions go back when etcd is restored.
const cacheLag = time.Minute

// state is what is kept of an object from one pass to the next.
type state[T any] struct {
	// These are read by other objects' passes, under the controller's lock.
	uid       types.UID
	busy      bool
	written   string // the resource version of our last write
	writtenAt time.Time
	granted   claim

	// These belong to whoever holds visiting: the object's own pass, or that of an object that hands over to it.
	visiting sync.Mutex
	unsaved  T    // a copy whose status could not be stored
	refused  bool // the CRD has lacked a field of its status
	failures int
	retries  int
	memory   service.Memory
}

// stateOf is called with the lock held.
func (c *controller[T]) stateOf(key string, uid types.UID) *state[T] {
	s := c.states[key]
	if s == nil || s.uid != uid {
		s = &state[T]{uid: uid}
		c.states[key] = s
	}
	return s
}

// forget is for an object that is gone, or is another instance's.
func (c *controller[T]) forget(key string) {
	c.lanes.withdraw(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.states, key)
}

// ahead says whether we have written a newer version than this one.
func (s *state[T]) ahead(version string) bool {
	order, err := resourceversion.CompareResourceVersion(version, s.written)
	return s.written != "" && err == nil && order < 0 && time.Since(s.writtenAt) < cacheLag
}

// unsettled says whether the object may have done more than its cached copy shows.
func (c *controller[T]) unsettled(o outline) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.states[o.key()]
	return s != nil && (s.busy || s.ahead(o.GetResourceVersion()))
}

// doubtUnfinishedWrites allows for the process before this one: it may have died with a write on
// its way, for any object that has the finalizer and is not Ready as it is now.
func (c *controller[T]) doubtUnfinishedWrites() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for o := range c.all {
		remote := o.remote()
		creating := remote == nil || remote.ID == 0 && remote.Name != ""
		if o.managed != nil && o.finalized() && (creating || !o.observed() || o.ready().Status != metav1.ConditionTrue) {
			c.stateOf(o.key(), o.GetUID()).memory.Doubt(time.Now(), nil)
		}
	}
}
