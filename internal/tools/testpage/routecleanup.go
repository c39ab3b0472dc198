package testpage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// cleanUp ends the alert in Alertmanager. Terdut hears of that only at the group's next interval, and would climb the
// ladder until then. So cleanUp also resolves each incident that holds nothing but the test alert.
func (t *routeTest) cleanUp(ctx context.Context) {
	if !t.sent {
		return
	}
	if t.route.Receivers == nil { // The test broke off early. If this read fails too, one webhook is expected.
		t.route, _ = t.Alertmanager.routingOf(ctx, t.name)
	}
	// The end is set to the alert's start, which is in the past even if this clock is ahead of Alertmanager's.
	err := t.retry(ctx, func(ctx context.Context) error { return t.Alertmanager.post(ctx, t.alert, t.alert.StartsAt) })
	if err != nil {
		t.leave(err, "the alert %s in Alertmanager, which ends by itself at %s", t.name, inUTC(t.endsAt()))
	} else {
		t.step("cleanup", "", "ended the alert in Alertmanager")
	}

	// Ending the alert does not call back a notification that Alertmanager has already put together. That notification
	// may still be waiting for the replica's turn, be on its way, or be failing and retried.
	ended := t.Clock.Now()
	lastRetry := ended.Add(t.status.peerWait + t.status.retriesOf(t.route.receivers()))
	if err := t.awaitLastArrivals(ctx, ended.Add(t.status.peerWait+shortestRetries)); err != nil {
		t.leave(err, "any incident that holds only the alert %s", t.name)
	} else if !t.hasAllArrived() && t.Clock.Now().Before(lastRetry) {
		t.reportRetries(lastRetry)
	}
}

// hasAllArrived says whether Terdut shows a notification for each webhook that the alert is routed to.
func (t *routeTest) hasAllArrived() bool {
	switch {
	case t.route.isMuted():
		return true
	case t.route.Receivers == nil:
		return t.notifications() > 0
	default:
		return t.notifications() >= t.status.webhooksOf(t.route.receivers())
	}
}

// notifications counts the notifications that Terdut shows. One that a switch took for a heartbeat has no incident.
func (t *routeTest) notifications() int {
	if len(t.arrivals) == 0 && t.seen.alert.ID != 0 {
		return 1
	}
	return len(t.arrivals)
}

// awaitLastArrivals looks for incidents until every webhook is accounted for, or until the deadline. It resolves each
// incident as soon as it finds it, so that no ladder is climbed during the wait.
func (t *routeTest) awaitLastArrivals(ctx context.Context, deadline time.Time) error {
	isAnnounced := false
	_, err := t.poll(ctx, &deadline, func(ctx context.Context) (bool, error) {
		known := len(t.arrivals)
		_, err := t.findArrivals(ctx)
		for _, late := range t.arrivals[known:] {
			t.report.Message += fmt.Sprintf("\nThe alert reached %s only during the cleanup, in incident %d, "+
				"so someone may have been paged there.", late.team, late.incident)
		}
		t.resolveArrivals(ctx)
		if !t.hasAllArrived() && !isAnnounced {
			isAnnounced = true
			t.step("cleanup", "", "waiting up to %s for a notification that may be on its way",
				deadline.Sub(t.Clock.Now()).Round(time.Second))
		}
		return err == nil && t.hasAllArrived(), err
	})
	return err
}

// reportRetries says that a webhook is not accounted for, and that Alertmanager may be retrying it. If the alert did
// reach Terdut, the other webhook is usually not Terdut's, so the test does not fail. Alertmanager hides the URLs.
func (t *routeTest) reportRetries(until time.Time) {
	if t.notifications() == 0 {
		t.leave(t.statusErr, "any incident that the alert %s still opens, since Alertmanager retries a webhook that "+
			"fails until %s", t.name, inUTC(until))
		return
	}
	t.report.Message += fmt.Sprintf("\nThe alert was also routed to a webhook that opened no incident. If that webhook "+
		"is Terdut's and is failing, the alert %s may still open an incident until %s.", t.name, inUTC(until))
}

func inUTC(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

// resolveArrivals deals with each incident that was found since its last call.
func (t *routeTest) resolveArrivals(ctx context.Context) {
	for _, arrived := range t.arrivals[t.cleaned:] {
		err := t.retry(ctx, func(ctx context.Context) error { return t.resolveUnlessShared(ctx, arrived.incident) })
		if err != nil {
			t.leave(err, "incident %d, if it holds only the test alert", arrived.incident)
		}
	}
	t.cleaned = len(t.arrivals)
}

func (t *routeTest) resolveUnlessShared(ctx context.Context, id int64) error {
	incident, err := t.client.Incident(ctx, id)
	switch {
	case err != nil:
		return err
	case incident.Status == terdut.EventResolved:
		t.step("cleanup", "", "incident %d is resolved", id)
		return nil
	case t.isShared(incident):
		t.step("cleanup", "", "left incident %d open, since it holds other alerts; "+
			"whoever is on call must not take it for a test", id)
		return nil
	case len(incident.Alerts) == 0:
		return errors.New("the server does not show which alerts it holds")
	}
	if err := t.resolve(ctx, id); err != nil {
		return err
	}
	t.step("cleanup", "", "resolved incident %d", id)
	// A real alert may have joined between the read and the resolve. Terdut has no request that rules this out.
	if after, _ := t.client.Incident(ctx, id); t.isShared(after) {
		t.leave(nil, "the real alert that joined incident %d just as it was resolved, "+
			"and for which nobody will be paged", id)
	}
	return nil
}
