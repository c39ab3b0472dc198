package controller

import (
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service"
)

// A large apply creates objects in any order, so many of them first find that their team or their
// users are missing. Writing that into each status, and again for each user who arrives, would slow
// the whole apply down. So while objects keep arriving, a new one that waits is left to wait in silence,
// and one that has reported missing users is not reconciled for each of them.
const (
	// A burst is more new objects than this, and lasts until burstPause after the last one too many.
	burstSize         = 100
	arrivalsPerSecond = 20
	burstPause        = time.Second
	// longestSilence is the age from which an object reports what it waits for, even in a burst.
	longestSilence = time.Minute
)

var errSilent = fmt.Errorf("%w: waiting in a burst", service.ErrRetry)

type burstDetector struct {
	arrivals *rate.Limiter
	until    atomic.Pointer[time.Time]
}

func (b *burstDetector) noteArrival() {
	if !b.arrivals.Allow() {
		b.until.Store(new(time.Now().Add(burstPause)))
	}
}

// covers says whether the object is new, and part of a burst that is still going on.
func (b *burstDetector) covers(obj refs.Object) bool {
	until := b.until.Load()
	return until != nil && time.Now().Before(*until) && !obj.Deleting() && time.Since(obj.GetCreationTimestamp().Time) < longestSilence
}
