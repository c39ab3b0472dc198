package deadman

import (
	"context"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// checkAttribution returns an error unless one of the heartbeats was sent to the scope's team. Where Terdut does not say
// which team an alert is for, that is taken to hold for a heartbeat which no other team's switch matches.
func checkAttribution(ctx context.Context, scope converge.Scope, alerts inventory.Alerts, heartbeats []*terdut.Alert) error {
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
	return converge.Errorf(v1alpha1.ReasonUnsupported, "Terdut does not say which team an alert is for, and another team has a switch "+
		"that matches the same one. Give each team's heartbeat a label of its own, and put that in the matchers")
}

// teamsByAlert gives, by the id of an alert, up to two of the teams that have a switch for it.
func teamsByAlert(ctx context.Context, scope converge.Scope, alerts inventory.Alerts) (map[int64][]int64, error) {
	byMatcher, err := teamsByMatcher(ctx, scope)
	byAlert := map[int64][]int64{}
	for matcher, teams := range byMatcher {
		wanted, _ := parseMatcher(matcher) // One in another syntax matches nothing here.
		for alert := range alerts.Matching(0, wanted) {
			byAlert[alert.ID] = upToTwo(byAlert[alert.ID], teams...)
		}
	}
	return byAlert, err
}

// teamsByMatcher covers the switches of every team that the key can see, whoever made them.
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
		// Going an interval back reuses the list that the team's own drift check has read.
		switches, err := converge.CachedList(ctx, scope, &lists.Switches.Shared, scope.ServerDriftCheck.Add(-scope.Interval))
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

// upToTwo adds to a set of teams until it has two, which shows that for any team there is another.
func upToTwo(teams []int64, more ...int64) []int64 {
	for _, team := range more {
		if len(teams) < 2 && !slices.Contains(teams, team) {
			teams = append(teams, team)
		}
	}
	return teams
}
