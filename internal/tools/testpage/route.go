package testpage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// routeTest is a test whose alert takes Alertmanager's routes. They may lead to no team or to several, and may group
// the alert with real ones, so an incident that holds it is not always the test's to resolve.
type routeTest struct {
	*test
	// openBefore are the incidents that were open before the alert was sent.
	openBefore []terdut.Incident
	arrivals   []arrival
}

// arrival is an incident that holds the alert.
type arrival struct {
	incident int64
	team     string
	grouped  bool
}

func (t *routeTest) prepare(ctx context.Context) (err error) {
	if _, err := t.Alertmanager.routingOf(ctx, t.name); err != nil {
		return err
	}
	if _, err := t.client.Alerts(ctx, 1); err != nil {
		return err
	}
	t.openBefore, err = t.client.OpenIncidents(ctx, mostRows)
	return err
}

// endsAt is when the alert ends by itself, should the test be killed. Until then it must outlast the wait for its
// arrival, for the page and for the acknowledgement, on a clock that may differ from this one.
func (t *routeTest) endsAt() time.Time {
	return t.alert.StartsAt.Add(2*t.Timeout + t.WaitAck + 5*time.Minute)
}

func (t *routeTest) page(ctx context.Context) error {
	err := t.Alertmanager.post(ctx, t.alert, t.endsAt())
	t.sent = mayHaveApplied(err)
	if err != nil {
		return err
	}
	t.step("sent", "", "sent Alertmanager the test alert, %s", t.labelText())

	route, err := t.Alertmanager.routingOf(ctx, t.name)
	if err != nil {
		return err
	}
	for _, receiver := range route.Receivers {
		t.report.Receivers = append(t.report.Receivers, t.printable(receiver.Name))
		t.step("routed", "", "routed to the receiver %q", t.printable(receiver.Name))
	}
	switch {
	case len(route.Status.SilencedBy) > 0:
		t.conclude(NobodyPaged, "The alert reached no team: Alertmanager's silence %s covers it.", t.printable(route.Status.SilencedBy[0]))
		return nil
	case len(route.Status.InhibitedBy) > 0:
		t.conclude(NobodyPaged, "The alert reached no team: another alert inhibits it in Alertmanager.")
		return nil
	}

	deadline := t.Clock.Now().Add(t.Timeout)
	found, err := t.poll(ctx, &deadline, t.findArrivals)
	if err != nil {
		return err
	}
	if !found {
		t.conclude(NobodyPaged, "%s", t.whyNoArrival(ctx))
		return nil
	}
	return t.followArrivals(ctx)
}

func (t *routeTest) labelText() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(t.alert.Labels)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", name, t.alert.Labels[name]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// followArrivals says what happened in each team. The first that failed gives the outcome.
func (t *routeTest) followArrivals(ctx context.Context) error {
	var messages []string
	var failure Outcome
	for len(messages) < len(t.arrivals) {
		arrived := t.arrivals[len(messages)]
		t.report.IncidentID = arrived.incident
		if arrived.grouped {
			t.conclude(Grouped, "The route put it in incident %d with other alerts. Terdut pages only when an incident opens, so this shows the route, but no page.", arrived.incident)
		} else if err := t.follow(ctx, t.Clock.Now().Add(t.Timeout)); err != nil {
			return err
		}
		messages = append(messages, "The alert reached "+arrived.team+". "+t.report.Message)
		if !t.report.Passed() {
			failure = cmp.Or(failure, t.report.Outcome)
		}
		_, _ = t.findArrivals(ctx) // Another route may have sent it since. The cleanup looks again, and reports a fault.
	}
	t.conclude(cmp.Or(failure, t.report.Outcome), "%s", strings.Join(messages, "\n"))
	return nil
}

// findArrivals looks once for incidents that hold the alert: in both lists, since either may be cut.
func (t *routeTest) findArrivals(ctx context.Context) (bool, error) {
	alerts, err := t.client.Alerts(ctx, mostRows)
	if err != nil {
		return false, err
	}
	open, err := t.client.OpenIncidents(ctx, mostRows)
	if err != nil {
		return false, err
	}
	t.seen.allAlerts = len(alerts) < mostRows
	var ids []int64
	for _, alert := range alerts {
		if t.isOurs(alert) {
			t.seen.alert, ids = alert, append(ids, alert.IncidentID)
		}
	}
	for _, incident := range open {
		if t.bearsName(incident) {
			ids = append(ids, incident.ID)
		}
	}
	for _, id := range ids {
		if id == 0 || slices.ContainsFunc(t.arrivals, func(a arrival) bool { return a.incident == id }) {
			continue
		}
		if err := t.addArrival(ctx, id); err != nil {
			return false, fmt.Errorf("the alert is in incident %d, which cannot be read: %w", id, err)
		}
	}
	return len(t.arrivals) > 0, nil
}

func (t *routeTest) addArrival(ctx context.Context, id int64) error {
	incident, err := t.client.Incident(ctx, id)
	if err != nil {
		return err
	}
	var team int64
	for _, alert := range incident.Alerts {
		team = cmp.Or(team, alert.TeamID)
	}
	arrived := arrival{incident: id, team: t.describeTeam(ctx, team), grouped: t.isShared(incident)}
	t.arrivals = append(t.arrivals, arrived)
	t.step("incident", "", "reached %s, in incident %d", arrived.team, id)
	return nil
}

// isShared says whether an incident is, or has been, about more than the test alert.
func (t *routeTest) isShared(incident terdut.Incident) bool {
	return slices.ContainsFunc(incident.Alerts, func(a terdut.Alert) bool { return !t.isOurs(a) }) ||
		slices.ContainsFunc(t.openBefore, func(i terdut.Incident) bool { return i.ID == incident.ID })
}

// describeTeam makes do with the id where teams cannot be listed, and adds the team to the report.
func (t *routeTest) describeTeam(ctx context.Context, id int64) string {
	if id == 0 {
		return "Terdut, which does not say for which team"
	}
	team := Team{ID: id}
	teams, _ := t.client.Teams(ctx)
	if i := slices.IndexFunc(teams, func(listed terdut.Team) bool { return listed.ID == id }); i >= 0 {
		team.Name = t.printable(teams[i].Name)
	}
	if !slices.Contains(t.report.Teams, team) {
		t.report.Teams = append(t.report.Teams, team)
	}
	return "team " + cmp.Or(team.Name, fmt.Sprint(id))
}

func (t *routeTest) whyNoArrival(ctx context.Context) string {
	if t.seen.alert.ID != 0 {
		return fmt.Sprintf("The alert reached %s, but opened no incident. A switch with a broad matcher may have taken it for a heartbeat.",
			t.describeTeam(ctx, t.seen.alert.TeamID))
	}
	why := fmt.Sprintf("The alert reached no team within %s. Alertmanager routes it to %q.\n", t.Timeout, t.report.Receivers) +
		"If the team's receiver is not among those, compare its route's matchers with the alert's labels.\n" +
		"If it is, see Alertmanager's log, or raise --timeout: an alert that joins a group waits for its group_interval, often 5m."
	if !t.seen.allAlerts {
		why += "\nTerdut's list of alerts was cut, so the alert may also have joined an incident unseen."
	}
	return why
}

// cleanUp ends the alert in Alertmanager, which tells Terdut only at the group's next interval. The ladder would be
// climbed until then, so it also resolves each incident that holds nothing else.
func (t *routeTest) cleanUp(ctx context.Context) {
	if !t.sent {
		return
	}
	// An end at its very start is in the past even if this clock is ahead of Alertmanager's.
	err := t.retry(ctx, func(ctx context.Context) error { return t.Alertmanager.post(ctx, t.alert, t.alert.StartsAt) })
	if err != nil {
		t.leave(err, "the alert %s in Alertmanager, which ends by itself at %s", t.name, t.endsAt().UTC().Format(time.RFC3339))
	} else {
		t.step("cleanup", "", "ended the alert in Alertmanager")
	}
	err = t.retry(ctx, func(ctx context.Context) error {
		_, err := t.findArrivals(ctx)
		return err
	})
	if err != nil {
		t.leave(err, "any incident that holds only the alert %s", t.name)
	}
	for _, arrived := range t.arrivals {
		if err := t.retry(ctx, func(ctx context.Context) error { return t.resolveUnlessShared(ctx, arrived.incident) }); err != nil {
			t.leave(err, "incident %d, if it holds only the test alert", arrived.incident)
		}
	}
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
		t.step("cleanup", "", "left incident %d open, since it holds other alerts; whoever is on call must not take it for a test", id)
		return nil
	case len(incident.Alerts) == 0:
		return errors.New("the server does not show which alerts it holds")
	}
	if err := t.resolve(ctx, id); err != nil {
		return err
	}
	t.step("cleanup", "", "resolved incident %d", id)
	// Terdut cannot be asked to resolve an incident only if it is unchanged.
	if after, _ := t.client.Incident(ctx, id); t.isShared(after) {
		t.leave(nil, "the real alert that joined incident %d just as it was resolved, and for which nobody will be paged", id)
	}
	return nil
}
