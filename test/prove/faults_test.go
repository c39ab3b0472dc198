//go:build !race

package prove

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
)

// faultsFor gives all that can happen to a write.
func faultsFor(w write) []fault {
	faults := []fault{killedBefore, killedAfter, fails, replyLost, outage}
	if w.side == terdut {
		faults = append(faults, landsLate)
	}
	if w.side == terdut && w.method != http.MethodPost { // The reply to a create has to hold what was made.
		faults = append(faults, ignored)
	}
	return faults
}

func TestAFaultAtEveryWrite(t *testing.T) {
	var runs atomic.Int64
	t.Cleanup(func() { t.Logf("%d stories, %d runs with a fault", len(stories()), runs.Load()) })
	for _, s := range stories() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			opening := open(t, s)
			writes, want := opening.tell(t, 0, "")
			for i, w := range writes {
				for _, f := range faultsFor(w) {
					t.Run(fmt.Sprintf("write %d %s", i+1, f), func(t *testing.T) {
						runs.Add(1)
						if _, got := opening.tell(t, i+1, f); !slices.Equal(got, want) {
							t.Errorf("the cluster is left with %v, and without the fault with %v", got, want)
						}
					})
				}
			}
		})
	}
}
