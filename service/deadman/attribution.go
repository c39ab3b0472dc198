package deadman

import (
	"context"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// checkAttribution returns an error unless one of the heartbeats was sent to the scope's team. Some versions of Terdut
// do not say which team an alert is for. A heartbeat then counts as this team's if no other team's switch matches it.
func checkAttribution(
	ctx context.Context, scope converge.Scope, alerts inventory.Alerts, heartbeats []*terdut.Alert,
) error {
	if alerts.HasTeams {
		return nil
	}
	awaited := alerts.Awaited
	awaited.Do(func() { awaited.Teams, awaited.Err = teamsByAlert(ctx, scope, alerts) })
	if awaited.Err != nil {
		return awaited.Err
	}
	for _, heartbeat := range heartbeats {
		if !slices.ContainsFunc(awaited.Teams[heartbeat.ID], func(team int64) bool { return team != scope.Team.ID }) {
			return nil
		}
	}
	return converge.Errorf(v1alpha1.ReasonUnsupported, "Terdut does not say which team an alert is for, "+
		"and another team has a switch that matches the same one. "+
		"Give each team's heartbeat a label of its own, and put that in the matchers")
}

// teamsByAlert maps the id of each alert to the teams whose switches match it. It keeps two teams at most.
func teamsByAlert(ctx context.Context, scope converge.Scope, alerts inventory.Alerts) (map[int64][]int64, error) {
	byMatcher, err := teamsByMatcher(ctx, scope)
	byAlert := map[int64][]int64{}
	for matcher, teams := range byMatcher {
		wanted, _ := parseMatcher(matcher) // A matcher in another syntax matches nothing here.
		for alert := range alerts.Matching(0, wanted) {
			byAlert[alert.ID] = upToTwo(byAlert[alert.ID], teams...)
		}
	}
	return byAlert, err
}

// teamsByMatcher maps each matcher to the teams that have a switch with it. It reads every team that the API key can
// see, and includes switches that were made by hand.
func teamsByMatcher(ctx context.Context, scope converge.Scope) (map[string][]int64, error) {
	listed, err := converge.CachedList(ctx, scope, &scope.Inventory.Teams.Shared, scope.ServerDriftCheck)
	teams := scope.Inventory.KnownTeams()
	switch {
	case err == nil:
		clear(teams)
		for _, team := range listed.All() {
			teams[team.ID] = scope.Inventory.Team(team.ID)
		}
	case !converge.Unlistable(err):
		return nil, err
	}

	byMatcher := map[string][]int64{}
	for id, lists := range teams {
		// A list from the last interval is recent enough, and the team's own drift check has already read one.
		notBefore := scope.ServerDriftCheck.Add(-scope.Interval)
		switches, err := converge.CachedList(ctx, scope, &lists.Switches.Shared, notBefore)
		if converge.Unlistable(err) || converge.NotThere(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, other := range switches.All() {
			byMatcher[other.Matcher] = upToTwo(byMatcher[other.Matcher], id)
		}
	}
	return byMatcher, nil
}

// upToTwo adds teams to a set until it has two. Two are enough to show that an alert matches in more than one team.
func upToTwo(teams []int64, more ...int64) []int64 {
	for _, team := range more {
		if len(teams) < 2 && !slices.Contains(teams, team) {
			teams = append(teams, team)
		}
	}
	return teams
}
