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

// A generated heartbeat goes on until Prometheus and Alertmanager have reloaded, and would open an incident if no switch
// expected it. So its switch is deleted only once it has stopped.

const (
	// ReloadTime is the longest that Prometheus and Alertmanager are given to pick up a change.
	ReloadTime = 10 * time.Minute
	// silence shows that a heartbeat has stopped. It is sent once a minute, but a reload of Alertmanager restarts that
	// minute, which can leave 110 s between two. The shortest timeout is 3m.
	silence = 2 * time.Minute

	// AnnotationKeyRevoked marks a generated switch that its heartbeat can no longer reach, so there is no need to wait.
	AnnotationKeyRevoked = "terdut.ryuvia.com/key-revoked"
)

func outlivesItsHeartbeat(obj *v1alpha1.TerdutDeadmanSwitch) bool {
	return child.IsGenerated(obj) && obj.Annotations[AnnotationKeyRevoked] == ""
}

// awaitSilence returns a wait while the switch's heartbeat may still arrive. The wait ends before the switch can fire.
func awaitSilence(ctx context.Context, scope converge.Scope, observed terdut.Switch, due time.Time) error {
	latest, exact := lastHeartbeat(ctx, scope, observed)
	longest := ReloadTime
	if !exact { // It may as well have stopped at once.
		longest = min(longest, time.Duration(observed.TimeoutSeconds)*time.Second-silence)
	}
	until := due.Add(min(longest, latest.Add(silence).Sub(due)))
	if !scope.Now.Before(until) {
		return nil
	}
	return converge.Await(v1alpha1.ReasonDeleting, until, "waiting for the heartbeat to stop, since it would open an incident without its switch")
}

// lastHeartbeat gives the latest time at which the switch can have been fed, or zero if Terdut lists no such alert.
// Exact says that it was fed then, and that this is not just all that can be told.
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
