package controller

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

func TestANewObjectWaitsInSilenceOnlyDuringABurstAndOnlyForAWhile(t *testing.T) {
	withFixture(t, func(t *testing.T, f *fixture) {
		burst := func() {
			for range burstSize + 1 {
				f.manager.burst.noteArrival()
			}
		}
		expect := func(when string, reconciles int, reason string) {
			t.Helper()
			f.seen = nil
			if delay := f.handleAlice(); len(f.seen) != reconciles || f.stored().Ready().Reason != reason || delay == never {
				t.Fatalf("%s: %d reconciles, the reason %q and the delay %s", when, len(f.seen), f.stored().Ready().Reason, delay)
			}
		}
		f.edit(func(obj *user) { obj.CreationTimestamp = metav1.Now() })
		f.work = returning(service.Errorf(v1alpha1.ReasonMissingUsers, "no bob"))
		burst()
		expect("in a burst", 1, "")
		time.Sleep(burstPause)
		expect("after it", 1, v1alpha1.ReasonMissingUsers)

		f.work = returning(nil)
		burst()
		expect("as its users arrive in a burst", 0, v1alpha1.ReasonMissingUsers)
		time.Sleep(longestSilence)
		burst()
		expect("in a burst without end", 1, v1alpha1.ReasonApplied)
	})
}
