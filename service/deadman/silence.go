package deadman

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// When an alert source is deleted, its heartbeat keeps arriving until Prometheus and Alertmanager have reloaded. A
// heartbeat that no switch expects opens an incident. So the source's switch is deleted only after the heartbeat has
// stopped.

const (
	// ReloadTime is the longest that Prometheus and Alertmanager are given to pick up a change.
	ReloadTime = 10 * time.Minute
	// silence is how long a heartbeat must be absent to count as stopped. A heartbeat is sent once a minute, but a
	// reload of Alertmanager can stretch the gap to 110 s. The shortest timeout is 3m, so no switch fires this soon.
	silence = 2 * time.Minute

	// AnnotationKeyRevoked marks a generated switch whose source's webhook key has been revoked. No heartbeat can reach
	// Terdut any more, so the switch is deleted without waiting.
	AnnotationKeyRevoked = "terdut.ryuvia.com/key-revoked"
)

func outlivesItsHeartbeat(obj *v1alpha1.TerdutDeadmanSwitch) bool {
	return child.IsGenerated(obj) && obj.Annotations[AnnotationKeyRevoked] == ""
}

// awaitSilence returns a waiting error while the switch's heartbeat may still arrive. The wait ends before the switch
// can fire. due is when the deletion fell due.
func awaitSilence(ctx context.Context, scope converge.Scope, observed terdut.Switch, due time.Time) error {
	latest, exact := lastHeartbeat(ctx, scope, observed)
	longest := ReloadTime
	if !exact {
		// The heartbeat may have stopped as soon as the deletion fell due, so the wait must end within the timeout.
		longest = min(longest, time.Duration(observed.TimeoutSeconds)*time.Second-silence)
	}
	until := due.Add(min(longest, latest.Add(silence).Sub(due)))
	if !scope.Now.Before(until) {
		return nil
	}
	return converge.Await(v1alpha1.ReasonDeleting, until,
		"waiting for the heartbeat to stop, since it would open an incident without its switch")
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
