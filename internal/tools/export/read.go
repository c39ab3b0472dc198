package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/retryafter"
)

// team is a remote team and what it holds.
type team struct {
	terdut.Team
	objectName string
	// byID is set if its manifest only refers to it.
	byID bool

	members  []terdut.Member
	switches []terdut.Switch
	ladder   terdut.Escalation
}

func (t team) String() string {
	if t.Name == "" {
		return fmt.Sprintf("team %d", t.ID)
	}
	return "team " + quote(t.Name)
}

// optional reads what a server may lack, or a key may not see. That is a warning, and no error.
// A login page or a redirect is an error, since it hides something that is there.
func optional[T any](ctx context.Context, e *exporter, consequence string, get func() (T, error)) (reply T, ok bool, err error) {
	err = retryafter.Do(ctx, func() (err error) {
		reply, err = get()
		return err
	})
	switch terdut.KindOf(err) {
	case terdut.Absent, terdut.NotFound, terdut.Forbidden:
		if consequence != "" {
			e.warn("%s: %v", consequence, err)
		}
		return reply, false, nil
	default:
		return reply, err == nil, err
	}
}

func (e *exporter) readUsers(ctx context.Context) error {
	var users []terdut.User
	err := retryafter.Do(ctx, func() (err error) {
		users, err = e.client.Users(ctx)
		return err
	})
	// Every Terdut lists users, so any other failure means the wrong endpoint or key.
	if terdut.KindOf(err) == terdut.Forbidden {
		e.warn("users are left out: %v", err)
	} else if err != nil {
		return err
	}

	slices.SortFunc(users, func(a, b terdut.User) int { return cmp.Compare(a.ID, b.ID) })
	e.users = map[int64]terdut.User{}
	names := nameSet{}
	for _, user := range users {
		if err := names.claim(user.Username, user.ID); err == nil {
			e.users[user.ID] = user
		} else if e.everything() {
			e.warn("user %s (id %d) is left out: %v", quote(user.Username), user.ID, err)
		}
	}
	return nil
}

// chooseTeams gives the teams to export, in the order of their object names.
func (e *exporter) chooseTeams(ctx context.Context) ([]team, error) {
	consequence := "teams cannot be listed, so only those given with --team-id are exported"
	remote, listed, err := optional(ctx, e, consequence, func() ([]terdut.Team, error) { return e.client.Teams(ctx) })
	if err != nil {
		return nil, err
	}
	if !listed {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(e.TeamIDs))) {
			remote = append(remote, terdut.Team{ID: id})
		}
	}
	if err := e.findWanted(remote, listed); err != nil {
		return nil, err
	}

	// Object names come from all the teams, so that they do not depend on the choice.
	slices.SortFunc(remote, func(a, b terdut.Team) int { return cmp.Compare(a.ID, b.ID) })
	names := objectNames(remote, "team", func(t terdut.Team) string { return cmp.Or(t.Name, fmt.Sprint("team-", t.ID)) })
	taken := nameSet{}
	var teams []team
	for i, r := range remote {
		t := team{Team: r, objectName: names[i], byID: slices.Contains(e.TeamIDs, r.ID)}
		unfit := taken.claim(r.Name, r.ID)
		if !e.everything() && !t.byID && !slices.Contains(e.Teams, r.Name) {
			continue
		}
		if unfit != nil && !t.byID {
			e.warn("%s is only referred to by its id, without members: %v", t, unfit)
			t.byID = true
		}
		teams = append(teams, t)
	}
	slices.SortFunc(teams, func(a, b team) int { return strings.Compare(a.objectName, b.objectName) })
	return teams, nil
}

func (e *exporter) findWanted(remote []terdut.Team, listed bool) error {
	for _, name := range e.Teams {
		if !listed {
			return fmt.Errorf("this server's teams cannot be listed, so %s cannot be found by name; use --team-id", quote(name))
		}
		if slices.ContainsFunc(remote, func(t terdut.Team) bool { return t.Name == name }) {
			continue
		}
		if i := slices.IndexFunc(remote, func(t terdut.Team) bool { return slug(t.Name) == slug(name) }); i >= 0 && slug(name) != "" {
			return fmt.Errorf("the server has no team named %s; did you mean %s?", quote(name), quote(remote[i].Name))
		}
		return fmt.Errorf("the server has no team named %s", quote(name))
	}
	for _, id := range e.TeamIDs {
		if !slices.ContainsFunc(remote, func(t terdut.Team) bool { return t.ID == id }) {
			return fmt.Errorf("the server has no team with id %d", id)
		}
	}
	return nil
}

func (e *exporter) readTeam(ctx context.Context, t *team) error {
	var err error
	if t.switches, err = e.readSwitches(ctx, *t); err != nil {
		return err
	}
	if !t.byID {
		t.members, err = ofTeam(ctx, e, *t, "members", (*terdut.Client).Members)
		if err != nil {
			return err
		}
	}
	if t.ladder, err = ofTeam(ctx, e, *t, "escalation rules", (*terdut.Client).Escalation); err != nil {
		return err
	}

	integrations, _, err := optional(ctx, e, "", func() ([]terdut.Integration, error) { return e.client.Integrations(ctx, t.ID) })
	if err != nil {
		return err
	}
	if len(integrations) > 0 {
		e.warn("%s: its integrations are left out, since their keys cannot be read; they keep working", t)
	}
	return e.warnOfSchedule(ctx, t.ID, t.String()+": its schedule")
}

// readSwitches is also the only test of an id where teams cannot be listed.
func (e *exporter) readSwitches(ctx context.Context, t team) ([]terdut.Switch, error) {
	return ofTeam(ctx, e, t, "switches", func(c *terdut.Client, ctx context.Context, id int64) ([]terdut.Switch, error) {
		switches, err := c.Switches(ctx, id)
		if kind := terdut.KindOf(err); t.Name == "" && (kind == terdut.NotFound || kind == terdut.Absent) {
			return nil, fmt.Errorf("the server has no team with id %d", id)
		}
		return switches, err
	})
}

// ofTeam warns once of a route that the server lacks, but for each team that the key may not see.
func ofTeam[T any](
	ctx context.Context, e *exporter, t team, what string, get func(*terdut.Client, context.Context, int64) (T, error),
) (T, error) {
	reply, _, err := optional(ctx, e, what+" are left out", func() (T, error) {
		reply, err := get(e.client, ctx, t.ID)
		if terdut.KindOf(err) == terdut.Forbidden {
			err = fmt.Errorf("%s: %w", t, err)
		}
		return reply, err
	})
	return reply, err
}

func (e *exporter) warnOfSchedule(ctx context.Context, team int64, whose string) error {
	today := time.Now().UTC()
	days, _, err := optional(ctx, e, "", func() ([]terdut.ScheduleEntry, error) {
		return e.client.Schedule(ctx, team, today.Format(time.DateOnly), today.AddDate(1, 0, 0).Format(time.DateOnly))
	})
	if len(days) > 0 {
		e.warn("%s is left out, since filled days do not tell the rotation; they stay until a TerdutSchedule takes over", whose)
	}
	return err
}
