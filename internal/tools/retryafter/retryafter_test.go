package retryafter_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/retryafter"
)

func TestDoRepeatsOnlyWhatIsSafeAndSoon(t *testing.T) {
	for name, c := range map[string]struct {
		pause          time.Duration
		mayHaveApplied bool
		calls          int
	}{
		"a short pause":                    {pause: 3 * time.Second, calls: 6},
		"a long pause":                     {pause: time.Hour, calls: 1},
		"a write that may have gone ahead": {pause: time.Second, mayHaveApplied: true, calls: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var last *terdut.Error
			start, calls := time.Now(), 0
			err := retryafter.Do(t.Context(), func() error {
				calls++
				last = &terdut.Error{Kind: terdut.Failed, RetryAt: time.Now().Add(c.pause), MayHaveApplied: c.mayHaveApplied}
				return last
			})
			if waited := time.Since(start); calls != c.calls || waited != time.Duration(calls-1)*c.pause || !errors.Is(err, last) {
				t.Errorf("%s: %d calls in %s gave %v, want %d", name, calls, waited, err, c.calls)
			}
		})
	}
}
