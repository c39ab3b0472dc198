package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	// noSuchTeam is the id that is asked for if no team is known. A server that has the route answers with its own
	// error, and a server that lacks the route answers with a plain 404.
	noSuchTeam = math.MaxInt32
	// mostTeams bounds the search for a team whose list is not empty.
	mostTeams = 20
	// mostRows is enough alerts or incidents to see their fields.
	mostRows = 20
)

// read sends only GET requests.
func (p *probe) read(ctx context.Context) {
	health := p.try(ctx, featureHealth, "", func(ctx context.Context, c *terdut.Client) error { return c.Health(ctx) })
	listed := p.readUsers(ctx)
	p.connects = health.succeeded() && (listed.succeeded() || listed.failedAs(terdut.Forbidden))

	get(ctx, p, featureMe, (*terdut.Client).Me)
	get(ctx, p, featureAlerts, func(c *terdut.Client, ctx context.Context) ([]terdut.Alert, error) {
		return c.Alerts(ctx, mostRows)
	})
	p.readIncidents(ctx)
	readPerTeam(ctx, p, featureServerSchedule, []int64{terdut.ServerWide}, currentSchedule, nil)
	p.record(featureIntegrations, terdut.WebhookRoute(), found(notTried, "it would send an alert"))

	teams := p.readTeams(ctx)
	switches := readPerTeam(ctx, p, featureSwitches, teams, (*terdut.Client).Switches, nil)
	if p.TeamID != 0 && switches.failedAs(terdut.NotFound) && !p.usable(featureTeams) {
		p.abort(fmt.Errorf("the server has no team with id %d", p.TeamID))
	}
	readPerTeam(ctx, p, featureMembers, teams, (*terdut.Client).Members, judgeMembers)
	readPerTeam(ctx, p, featureEscalation, teams, (*terdut.Client).Escalation, judgeLadder)
	readPerTeam(ctx, p, featureTeamSchedule, teams, currentSchedule, nil)
	readPerTeam(ctx, p, featureIntegrations, teams, (*terdut.Client).Integrations, nil)
}

func (p *probe) readUsers(ctx context.Context) attempt {
	users, listed := get(ctx, p, featureUsers, (*terdut.Client).Users)
	if listed.failedAs(terdut.Unauthorized) {
		cause := "the API key was not accepted"
		if listed.failure.FromProxy {
			cause = "a proxy refused the request"
		}
		p.abort(fmt.Errorf("%s: %w", cause, listed.failure))
	}
	p.namesUsers = listed.succeeded() && !slices.ContainsFunc(users, func(u terdut.User) bool { return u.Username == "" })
	return listed
}

// readIncidents tries what test-page reads. No kind depends on it.
func (p *probe) readIncidents(ctx context.Context) {
	open, _ := get(ctx, p, featureIncidents, func(c *terdut.Client, ctx context.Context) ([]terdut.Incident, error) {
		return c.OpenIncidents(ctx, mostRows)
	})
	id, obstacle := int64(0), "no open incident is known"
	if len(open) > 0 {
		id, obstacle = open[0].ID, ""
	}
	p.try(ctx, featureIncidents, obstacle, func(ctx context.Context, c *terdut.Client) error {
		_, err := c.Timeline(ctx, id)
		return err
	})
}

// readTeams gives the teams whose routes are to be read.
func (p *probe) readTeams(ctx context.Context) []int64 {
	teams, listed := get(ctx, p, featureTeams, (*terdut.Client).Teams)
	ids := make([]int64, len(teams))
	for i, team := range teams {
		ids[i] = team.ID
	}
	if p.TeamID == 0 {
		slices.Sort(ids)
		return ids[:min(len(ids), mostTeams)]
	}
	if listed.succeeded() && !slices.Contains(ids, p.TeamID) {
		p.abort(fmt.Errorf("the server has no team with id %d", p.TeamID))
	}
	return []int64{p.TeamID}
}

// readPerTeam reads a route of one team after another, until a reply shows its fields. judge, if
// given, looks at the values of a reply whose shape is right.
func readPerTeam[T any](
	ctx context.Context, p *probe, feature feature, teams []int64,
	fetch func(*terdut.Client, context.Context, int64) (T, error), judge func(T) finding,
) attempt {
	read := func(team int64) attempt {
		var reply T
		result := p.send(ctx, func(ctx context.Context, c *terdut.Client) (err error) {
			reply, err = fetch(c, ctx, team)
			return err
		})
		if result.rank == works && judge != nil {
			result.finding = judge(reply)
		}
		return result
	}

	var best attempt
	if len(teams) == 0 {
		best = read(noSuchTeam)
		if best.failedAs(terdut.NotFound) || best.failedAs(terdut.Forbidden) {
			best.finding = found(notTried, p.noTeam())
		}
	}
	for _, team := range teams {
		// A key may have rights in some teams only.
		result := read(team)
		forbidden := result.failedAs(terdut.Forbidden)
		if !forbidden || best.rank == notTried {
			best = result
		}
		if !forbidden && result.rank != unseen {
			break
		}
	}
	p.record(feature, best.route, best.finding)
	return best
}

func (p *probe) noTeam() string {
	if p.usable(featureTeams) {
		return "the server has no team; add --write"
	}
	return "no team is known; add --team-id"
}

//nolint:revive // The parameters are in the order of a method expression of the client.
func currentSchedule(c *terdut.Client, ctx context.Context, team int64) ([]terdut.ScheduleEntry, error) {
	today := time.Now().UTC()
	return c.Schedule(ctx, team, today.AddDate(0, -1, 0).Format(time.DateOnly), today.AddDate(0, 1, 0).Format(time.DateOnly))
}

func judgeMembers(members []terdut.Member) finding {
	for _, member := range members {
		if member.Role != terdut.RoleOwner && member.Role != terdut.RoleMember {
			return found(differs, fmt.Sprintf("a role is neither %s nor %s", terdut.RoleOwner, terdut.RoleMember))
		}
	}
	return found(works)
}

func judgeLadder(ladder terdut.Escalation) finding {
	if len(ladder.Levels) == 0 {
		return found(unseen, "the ladder is empty, so its levels were not seen")
	}
	for _, level := range ladder.Levels {
		for _, target := range level.Targets {
			if target.Kind != terdut.TargetOnCall && (target.Kind != terdut.TargetUser || target.UserID == 0) {
				return found(differs, fmt.Sprintf("a target is neither %s, nor %s with an id", terdut.TargetOnCall, terdut.TargetUser))
			}
		}
	}
	return found(works)
}
