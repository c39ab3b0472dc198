package deadman

import (
	"fmt"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
)

// planPause applies a switch whose pause of four hours starts in 40 days, and waits for that start. The last heartbeat
// arrives then.
func planPause(t *testing.T) fixture {
	t.Helper()
	const ahead = 40 * 24 * time.Hour
	f := newFixture(t)
	f.Now = f.Now.Truncate(time.Second).UTC()
	start := f.Now.Add(ahead)
	f.Object.Spec.PauseFrom = v1alpha1.Timestamp(start.Format(time.RFC3339))
	f.pauseFor(ahead + 4*time.Hour)

	f.Ensure(applied, post)
	f.Wait(ahead - time.Second)
	f.Ensure(applied)
	servicetest.Equal(t, "the timeout before the pause", f.Payments().Switches[0].TimeoutSeconds, 900)
	servicetest.Equal(t, "the next reconcile", f.Result.RequeueAt, start)
	servicetest.Says(t, f.Result.Summary, "to be paused from "+start.Format(time.RFC3339))

	f.Wait(time.Second)
	f.edit(func(team *faketerdut.Team) { team.Switches[0].LastHeartbeat = f.Now })
	return f
}

func TestAPlannedPauseLengthensTheTimeoutOnlyFromItsStart(t *testing.T) {
	for _, late := range []time.Duration{0, 14 * time.Minute} {
		t.Run(late.String()+" late", func(t *testing.T) {
			f := planPause(t)
			end := f.Now.Add(4 * time.Hour)
			f.Wait(late)
			f.Ensure(applied, put)
			servicetest.Says(t, f.Events[0], "Updated: ")
			servicetest.Equal(t, "the seconds added", f.Object.Status.LastApplied.Pause.Seconds, end.Unix()-f.Now.Unix())
			servicetest.Equal(t, "the next reconcile", f.Result.RequeueAt, end)

			f.Now = end.Add(-time.Second)
			f.Ensure(applied)
			servicetest.Equal(t, "the incidents", f.Terdut.Snapshot().Incidents, nil)
			f.Wait(time.Second)
			f.Ensure(applied, put)
			servicetest.Equal(t, "the timeout after the pause", f.Payments().Switches[0].TimeoutSeconds, 900)
		})
	}
}

func TestASwitchFiresIfTheOperatorIsDownFromTheStartOfItsPause(t *testing.T) {
	f := planPause(t)
	f.Wait(16 * time.Minute)
	servicetest.Equal(t, "the incidents", len(f.Terdut.Snapshot().Incidents), 1)
	f.Wait(4 * time.Hour)
	f.Ensure(applied)
}

func TestPostponingARunningPauseRestoresTheTimeout(t *testing.T) {
	f := planPause(t)
	f.Ensure(applied, put)
	f.Object.Spec.PauseFrom = v1alpha1.Timestamp(f.Now.Add(time.Hour).Format(time.RFC3339))
	f.Ensure(applied, put)
	servicetest.Equal(t, "the timeout", f.Payments().Switches[0].TimeoutSeconds, 900)
}

func TestTheLimitIsOnThePausesLength(t *testing.T) {
	for _, c := range []struct {
		from, until v1alpha1.Timestamp
		says        string
	}{
		{"2027-06-01T00:00:00Z", "2027-07-01T02:00:00+02:00", "<nil>"},
		{"2027-06-01T00:00:00Z", "2027-07-01T00:00:01Z", "spec.pauseUntil: must be at most 30 days after"},
		{"2026-12-01T00:00:00Z", "2027-01-11T00:00:00Z", "spec.pauseUntil: must be at most 30 days after"},
		{"2027-06-02T00:00:00Z", "2027-06-01T00:00:00Z", "spec.pauseUntil: must be after pauseFrom"},
		{"2027-06-01T00:00:00Z", "", "spec.pauseUntil: "},
		{"soon", "2027-06-01T00:00:00Z", "spec.pauseFrom: "},
	} {
		obj := watchdog()
		obj.Spec.PauseFrom, obj.Spec.PauseUntil = c.from, c.until
		_, err := desire(obj, "", noon)
		servicetest.Says(t, fmt.Sprint(err), c.says)
	}
}
