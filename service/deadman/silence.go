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
	// silence shows that a heartbeat which is sent once a minute has stopped. It is half of the shortest timeout.
	silence = 90 * time.Second

	// AnnotationKeyRevoked marks a generated switch that its heartbeat can no longer reach, so there is no need to wait.
	AnnotationKeyRevoked = "terdut.ryuvia.com/key-revoked"
)

func outlivesItsHeartbeat(obj *v1alpha1.TerdutDeadmanSwitch) bool {
	return child.IsGenerated(obj) && obj.Annotations[AnnotationKeyRevoked] == ""
}

// awaitSilence returns a wait while the switch's heartbeat still arrives. The wait always ends before the switch can fire.
func awaitSilence(ctx context.Context, scope converge.Scope, observed terdut.Switch, due time.Time) error {
	deadline := due.Add(min(ReloadTime, time.Duration(observed.TimeoutSeconds)*time.Second-silence))
	wanted, understood := parseMatcher(observed.Matcher)
	if !understood || !scope.Now.Before(deadline) {
		return nil
	}
	// Where the alerts cannot be read, none is known to arrive.
	alerts, _ := scope.Inventory.Alerts.Get(ctx, time.Now().Add(-inventory.Freshness))
	for alert := range alerts.Matching(scope.Team.ID, wanted) {
		until := alert.ReceivedAt.Add(silence)
		if until.After(deadline) {
			until = deadline
		}
		if scope.Now.Before(until) {
			return converge.Await(v1alpha1.ReasonDeleting, until, "waiting for the heartbeat to stop, since it would open an incident without its switch")
		}
	}
	return nil
}
