package prove

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// Helm does not wait for a deletion, so a reinstall is lost if it finds the old object. Time is simulated here.
func TestAScheduleDoesNotClearItsDaysOneAfterAnother(t *testing.T) {
	inMemory(t, func(t *testing.T) {
		r, _ := runInMemory(t, story{given: all(ops)})
		r.prepare()
		r.start(0)
		days := func() int {
			state := r.terdut.Snapshot()
			return len(state.Team("ops").Schedule)
		}
		byHand := days()
		schedule := object(kindSchedule, r.namespace("a"), "sixty-days",
			"teamRef: {name: ops}, users: [ada], horizonDays: 60, startDate: '"+r.date(0)+"'")
		schedule.SetAnnotations(map[string]string{"meta.helm.sh/release-name": "on-call"})
		r.put(schedule)
		time.Sleep(time.Minute)
		require.Equal(t, 60, days())

		r.cluster.Delete(memcluster.KeyOf(schedule), metav1.DeletePropagationBackground)
		time.Sleep(59 * 2 * time.Millisecond) // No request takes less than 2 ms; see latency.
		assert.True(t, r.cluster.Get(memcluster.KeyOf(schedule)) == nil, "the schedule is still there")
		assert.Equal(t, byHand+1, days(), "only today should be left of the rotation")
	})
}
