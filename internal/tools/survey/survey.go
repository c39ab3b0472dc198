// Package survey reads what a Terdut server holds, for export and plan. It only reads.
package survey

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Part is the reply of one route.
type Part[T any] struct {
	Value T
	// Refusal is set if the server lacks the route or the team, or the API key may not see it. Value is then empty.
	Refusal error
}

// Server is what belongs to no team.
type Server struct {
	Users    Part[[]terdut.User]
	Teams    Part[[]terdut.Team]
	Schedule Part[[]terdut.ScheduleEntry]
}

// Team is what one team holds.
type Team struct {
	Switches     Part[[]terdut.Switch]
	Members      Part[[]terdut.Member]
	Ladder       Part[terdut.Escalation]
	Integrations Part[[]terdut.Integration]
	Schedule     Part[[]terdut.ScheduleEntry]
}

// Survey reads one server. Any failure other than a Refusal is an error, since a login page or a timeout hides
// something that is there.
type Survey struct {
	Client *terdut.Client
	// From and To are the first and the last day that is read of each schedule.
	From, To time.Time
}

// Server reads the users, the list of teams and the server-wide schedule.
func (s Survey) Server(ctx context.Context) (server Server, err error) {
	if err := server.Users.set(s.Client.Users(ctx)); err != nil {
		return server, err
	}
	if err := server.Teams.set(s.Client.Teams(ctx)); err != nil {
		return server, err
	}
	err = server.Schedule.set(s.schedule(ctx, terdut.ServerWide))
	return server, err
}

// Team reads everything in one team.
func (s Survey) Team(ctx context.Context, id int64) (team Team, err error) {
	if err := team.Switches.set(s.Client.Switches(ctx, id)); err != nil {
		return team, err
	}
	if err := team.Members.set(s.Client.Members(ctx, id)); err != nil {
		return team, err
	}
	if err := team.Ladder.set(s.Client.Escalation(ctx, id)); err != nil {
		return team, err
	}
	if err := team.Integrations.set(s.Client.Integrations(ctx, id)); err != nil {
		return team, err
	}
	err = team.Schedule.set(s.schedule(ctx, id))
	return team, err
}

func (s Survey) schedule(ctx context.Context, team int64) ([]terdut.ScheduleEntry, error) {
	return s.Client.Schedule(ctx, team, s.From.UTC().Format(time.DateOnly), s.To.UTC().Format(time.DateOnly))
}

// set stores the outcome of a request, and returns its error unless that is a refusal.
func (p *Part[T]) set(value T, err error) error {
	switch terdut.KindOf(err) {
	case terdut.Absent, terdut.NotFound, terdut.Forbidden:
		p.Refusal = err
		return nil
	default:
		p.Value = value
		return err
	}
}
