package deadman

import (
	"context"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// A heartbeat that no switch expects opens an incident. When an alert source is deleted or moves to another team, its
// heartbeats keep reaching the old team until Prometheus and Alertmanager have reloaded. So a switch whose heartbeat is
// about to stop is deleted only after it has stopped, and before the switch fires.

const (
	// ReloadTime is the longest that Prometheus and Alertmanager are given to pick up a change.
	ReloadTime = 10 * time.Minute
	// silence is how long a generated heartbeat must be absent to count as stopped. A heartbeat is sent once a minute, but a
	// reload of Alertmanager can stretch the gap to 110 s. The shortest timeout is 3m, so no switch fires this soon.
	silence = 2 * time.Minute

	// AnnotationKeyRevoked marks a generated switch whose source's webhook key has been revoked. No heartbeat can reach
	// Terdut any more, so the switch is deleted without waiting.
	AnnotationKeyRevoked = "terdut.ryuvia.com/key-revoked"
)

// awaitSilence returns a waiting error while the switch's heartbeat may still arrive, if that heartbeat is expected to
// stop. due is when the deletion fell due.
func (s Service) awaitSilence(
	ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutDeadmanSwitch, observed terdut.Switch, due time.Time,
) error {
	timeout := time.Duration(observed.TimeoutSeconds) * time.Second
	// Nobody knows how often a hand-written heartbeat comes, so its switch stays for nearly all of its timeout.
	stoppedAfter, blindWait, giveUp := timeout-timeout/10, timeout/2, due.Add(ReloadTime)
	switch {
	case obj.Annotations[AnnotationKeyRevoked] != "":
		return nil
	case child.IsGenerated(obj):
		stoppedAfter, blindWait = silence, timeout-silence
	case s.SourceIsLeaving != nil && s.SourceIsLeaving(scope.Target):
		giveUp = scope.Now.Add(time.Minute) // Ask again then, since the old URL may work for longer than usual.
	case obj.DeletionTimestamp != nil:
		return nil // The switch is not moving, and nothing suggests that its heartbeat will stop.
	}

	latest, exact := lastHeartbeat(ctx, scope, observed)
	ends := []time.Time{latest.Add(stoppedAfter), giveUp}
	if !exact {
		// latest is only an upper bound. The heartbeat may really have stopped when the deletion fell due. The switch
		// would then fire at due plus the timeout, so the wait ends earlier, at due plus blindWait.
		ends = append(ends, due.Add(blindWait))
	}
	until := slices.MinFunc(ends, time.Time.Compare)
	if !scope.Now.Before(until) {
		return nil
	}
	return converge.Await(v1alpha1.ReasonDeleting, until, "waiting for the heartbeat to stop, since it would open an "+
		"incident without its switch. To keep the switch in Terdut, set spec.deletionPolicy to Orphan")
}

// lastHeartbeat gives the latest time at which a heartbeat can have reached the switch, or zero if Terdut lists none.
// If exact is true, a heartbeat did arrive at that time. Otherwise the time is only an upper bound.
func lastHeartbeat(ctx context.Context, scope converge.Scope, observed terdut.Switch) (latest time.Time, exact bool) {
	wanted, understood := parseMatcher(observed.Matcher)
	alerts, err := scope.Inventory.Alerts.Get(ctx, scope.Clock.Now().Add(-inventory.Freshness))
	if err != nil || !understood {
		return scope.Now, false
	}
	for alert := range alerts.Matching(scope.Team.ID, wanted) {
		if alert.ReceivedAt.IsZero() {
			return scope.Now, false
		}
		return alert.ReceivedAt, alert.TeamID != 0 && !resolved(alert)
	}
	if alerts.Cut {
		return scope.Now, false
	}
	return time.Time{}, false
}
