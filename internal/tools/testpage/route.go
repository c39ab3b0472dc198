package testpage

import (
	"cmp"
	"context"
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
	// cleaned is how many of the arrivals the cleanup has dealt with.
	cleaned int
	route   routing
	// The status is empty if there is a statusErr, as behind a proxy that lets only alerts through.
	status    status
	statusErr error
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
	t.status, t.statusErr = t.Alertmanager.status(ctx)
	if _, err := t.client.Alerts(ctx, 1); err != nil {
		return err
	}
	t.openBefore, err = t.client.OpenIncidents(ctx, mostRows)
	return err
}

// longestArrival is how long the alert may take to reach Terdut.
func (t *routeTest) longestArrival() time.Duration { return t.Timeout + t.status.peerWait }

// endsAt is when the alert ends by itself if the test is killed. The alert must outlast the waits for its arrival, for
// the page and for the acknowledgement. The extra minutes allow for Alertmanager's clock.
func (t *routeTest) endsAt() time.Time {
	return t.alert.StartsAt.Add(t.longestArrival() + t.Timeout + t.WaitAck + 5*time.Minute)
}

func (t *routeTest) page(ctx context.Context) error {
	err := t.Alertmanager.post(ctx, t.alert, t.endsAt())
	t.sent = mayHaveApplied(err)
	if err != nil {
		return err
	}
	t.step("sent", "", "sent Alertmanager the test alert, %s", t.labelText())

	if t.route, err = t.Alertmanager.routingOf(ctx, t.name); err != nil {
		return err
	}
	for _, receiver := range t.route.receivers() {
		t.report.Receivers = append(t.report.Receivers, t.printable(receiver))
		t.step("routed", "", "routed to the receiver %q", t.printable(receiver))
	}
	switch silences := t.route.Status.SilencedBy; {
	case len(silences) > 0:
		t.conclude(NobodyPaged, "The alert reached no team: Alertmanager's silence %s covers it.", t.printable(silences[0]))
		return nil
	case t.route.isMuted():
		t.conclude(NobodyPaged, "The alert reached no team: another alert inhibits it in Alertmanager.")
		return nil
	}

	if wait := t.status.peerWait; wait > 0 {
		t.step("routed", "", "allowing %s more, since a replica of Alertmanager waits for its peers", wait)
	}
	deadline := t.Clock.Now().Add(t.longestArrival())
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

// followArrivals says what happened in each team. The outcome is that of the first team in which the page failed.
func (t *routeTest) followArrivals(ctx context.Context) error {
	var messages []string
	var failure Outcome
	for len(messages) < len(t.arrivals) {
		arrived := t.arrivals[len(messages)]
		t.report.IncidentID = arrived.incident
		if arrived.grouped {
			t.conclude(Grouped, "The route put it in incident %d with other alerts. Terdut pages only when an "+
				"incident opens, so the route works, but no page could be tested.", arrived.incident)
		} else if err := t.follow(ctx, t.Clock.Now().Add(t.Timeout)); err != nil {
			return err
		}
		messages = append(messages, "The alert reached "+arrived.team+". "+t.report.Message)
		if !t.report.Passed() {
			failure = cmp.Or(failure, t.report.Outcome)
		}
		// Another route may have sent the alert meanwhile. If this look fails, the cleanup looks again and reports that.
		_, _ = t.findArrivals(ctx)
	}
	t.conclude(cmp.Or(failure, t.report.Outcome), "%s", strings.Join(messages, "\n"))
	return nil
}

// findArrivals looks once for incidents that hold the alert. It reads both the list of alerts and the list of
// incidents, since the server may cut either one short.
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

// describeTeam adds a team to the report, and gives words for it: its name, or its id if teams cannot be listed.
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
		return fmt.Sprintf("The alert reached %s, but opened no incident. "+
			"A switch with a broad matcher may have taken it for a heartbeat.", t.describeTeam(ctx, t.seen.alert.TeamID))
	}
	why := fmt.Sprintf("The alert reached no team within %s. Alertmanager routes it to %q.\n",
		t.longestArrival(), t.report.Receivers) +
		"If the team's receiver is not among those, compare its route's matchers with the alert's labels.\n" +
		"If it is, see Alertmanager's log, or raise --timeout: " +
		"an alert that joins a group waits for its group_interval, often 5m."
	if !t.seen.allAlerts {
		why += "\nTerdut's list of alerts was cut, so the alert may also have joined an incident unseen."
	}
	return why
}
