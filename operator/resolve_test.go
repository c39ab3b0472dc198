package operator

import (
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// alarmClock is a kind that only notes when it is to be woken.
type alarmClock struct {
	anyKind
	delay time.Duration
}

func (a *alarmClock) wakeAfter(_ string, delay time.Duration) { a.delay = delay }

func TestAnyInstanceReleasesAnObjectThatLeadsToNoServer(t *testing.T) {
	const finalizer = "example.com/finalizer"
	for name, c := range map[string]struct {
		server, finalizer string
		deletedFor        time.Duration // zero while it is not deleted
		abandoned         bool
		wakeAfter         time.Duration
	}{
		"not deleted":          {finalizer: finalizer},
		"just deleted":         {finalizer: finalizer, deletedFor: time.Second, wakeAfter: abandonedAfter - time.Second},
		"deleted long enough":  {finalizer: finalizer, deletedFor: abandonedAfter, abandoned: true},
		"on another's server":  {finalizer: finalizer, deletedFor: time.Hour, server: "west"},
		"held by someone else": {finalizer: "example.com/other", deletedFor: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				object, clock := &metav1.ObjectMeta{Finalizers: []string{c.finalizer}}, &alarmClock{}
				if c.deletedFor != 0 {
					object.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(-c.deletedFor)}
				}
				abandoned := new(operator).abandoned(outline{Object: object, kind: clock, finalizer: finalizer}, c.server)
				if abandoned != c.abandoned || clock.delay != c.wakeAfter {
					t.Errorf("abandoned %t, woken after %s; want %t and %s", abandoned, clock.delay, c.abandoned, c.wakeAfter)
				}
			})
		})
	}
}
