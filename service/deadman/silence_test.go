package deadman

import (
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// lastBeat makes this the moment at which the heartbeat last arrived.
func (f fixture) lastBeat(at time.Time) {
	f.Terdut.Edit(func(s *faketerdut.State) {
		s.Team("payments").Switches[0].LastHeartbeat = at
		s.Alerts = []faketerdut.Alert{{TeamID: 1, Labels: map[string]string{"alertname": "Watchdog"}, Status: "firing", ReceivedAt: at}}
	})
	f.Restart() // Lists age by the wall clock.
}

func TestAGeneratedSwitchGoesAfterItsLastHeartbeatAndBeforeItCanFire(t *testing.T) {
	const s = time.Second
	withoutTeams := func(f fixture) { f.Terdut.SetQuirks(faketerdut.Quirks{AlertsWithoutTeam: true}) }
	unreadable := func(f fixture) {
		f.Terdut.Inject(faketerdut.Fault{Route: "/api/alerts", Status: http.StatusBadGateway})
	}
	for name, c := range map[string]struct {
		prepare func(fixture)
		// Both count from when the deletion falls due.
		beats []time.Duration
		goes  time.Duration
	}{
		"never fed":                 {},
		"a slow reload":             {beats: []time.Duration{0, 60 * s, 120 * s}, goes: 240 * s},
		"a reload between two":      {beats: []time.Duration{0, 110 * s}, goes: 230 * s},
		"a reload that never comes": {beats: []time.Duration{0, 100 * s, 200 * s, 300 * s, 400 * s, 500 * s}, goes: ReloadTime},
		"alerts of any team":        {prepare: withoutTeams, beats: []time.Duration{0, 50 * s}, goes: 60 * s},
		"alerts cannot be read":     {prepare: unreadable, beats: []time.Duration{0, 50 * s}, goes: 60 * s},
		"the key is revoked": {beats: []time.Duration{0}, prepare: func(f fixture) {
			f.Object.Annotations = map[string]string{AnnotationKeyRevoked: "true"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Object.Labels, f.Object.Spec.Timeout = map[string]string{"terdut.ryuvia.com/parent-name": "prometheus"}, "3m"
			f.Ensure(applied, post)
			if c.prepare != nil {
				c.prepare(f)
			}
			record := converge.RecordOf(&f.Object.Status.ManagedStatus)
			record.DeleteAt.Time = f.Now
			deleteAfter := func(passed time.Duration, reason string, writes ...string) {
				t.Helper()
				f.Now = record.DeleteAt.Add(passed)
				f.Call(reason, writes, func(scope converge.Scope) error { return f.Service.Delete(t.Context(), scope, f.Object, record) })
			}

			for i, beat := range c.beats {
				if i > 0 {
					deleteAfter(beat, v1alpha1.ReasonDeleting)
				}
				f.lastBeat(record.DeleteAt.Add(beat))
			}
			if c.goes > 0 {
				deleteAfter(c.goes-s, v1alpha1.ReasonDeleting)
			}
			deleteAfter(c.goes, applied, remove+"1")
			servicetest.Equal(t, "the incidents", f.Terdut.Snapshot().Incidents, nil)
		})
	}
}

func TestAPlainSwitchOutlivesOnlyAHeartbeatThatIsMoving(t *testing.T) {
	for name, c := range map[string]struct {
		deleted, sourceIsLeaving bool
		// Both count from when the deletion falls due.
		lastBeat, goes time.Duration
	}{
		"deleted":                             {deleted: true},
		"deleted, and its source is leaving":  {deleted: true, sourceIsLeaving: true, goes: 18 * time.Minute},
		"moved, and its heartbeat had ceased": {lastBeat: -15 * time.Minute, goes: 3 * time.Minute},
		"moved without its source":            {goes: ReloadTime},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Service = Service{SourceIsLeaving: func(converge.Target) bool { return c.sourceIsLeaving }}
			f.Object.Spec.Timeout = "20m"
			f.Ensure(applied, post)
			if c.deleted {
				f.Object.DeletionTimestamp = new(metav1.NewTime(f.Now))
			}
			record := converge.RecordOf(&f.Object.Status.ManagedStatus)
			record.DeleteAt.Time = f.Now
			f.lastBeat(f.Now.Add(c.lastBeat))
			deletion := func(scope converge.Scope) error { return f.Service.Delete(t.Context(), scope, f.Object, record) }
			if c.goes > 0 {
				f.Wait(c.goes - time.Second)
				f.Call(v1alpha1.ReasonDeleting, nil, deletion)
				f.Wait(time.Second)
			}
			f.Call(applied, []string{remove + "1"}, deletion)
			servicetest.Equal(t, "the incidents", f.Terdut.Snapshot().Incidents, nil)
		})
	}
}
