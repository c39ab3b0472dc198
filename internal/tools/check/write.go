package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	scratchPrefix = "terdut-operator-check-"
	// scratchDay is so far ahead that assigning it puts nobody on call.
	scratchDay = "2099-01-01"
	// A scratch switch gets no heartbeat. If a server arms it anyway, it is deleted long before this timeout ends.
	scratchTimeout = 24 * 60 * 60
)

// writer is the part of a run that works on scratch objects. Their names all start with the writer's name.
type writer struct {
	*probe
	name string
}

// write tries every route that writes. Without Options.Write, it only lists those routes as not tried.
func (p *probe) write(ctx context.Context) {
	w := writer{p, scratchPrefix + strings.ToLower(rand.Text()[:8])}
	if p.Write && ctx.Err() == nil {
		_, _ = fmt.Fprintf(p.Log, "Writing scratch objects named %s.\n", w.name)
	}

	user := w.user(ctx)
	defer user.remove(ctx)
	w.schedule(ctx, featureServerSchedule, terdut.ServerWide, needs("user", user), user.id)

	team := w.team(ctx)
	outsideTeam := len(p.left)
	teamID := cmp.Or(team.id, noSuchTeam)
	if team.obstacle != "" && p.TeamID != 0 {
		w.deadmanSwitch(ctx, p.TeamID, "")
		outsideTeam = len(p.left)
	} else {
		w.deadmanSwitch(ctx, teamID, needs("team, or --team-id", team))
	}
	both := cmp.Or(needs("team", team), needs("user", user))
	w.member(ctx, teamID, both, user.id)
	w.ladder(ctx, teamID, both, user.id)
	w.schedule(ctx, featureTeamSchedule, teamID, both, user.id)
	w.integration(ctx, teamID, needs("team", team))
	if team.remove(ctx) {
		p.left = p.left[:outsideTeam] // Deleting the team has deleted whatever was left in it.
	}
}

func needs[T any](what string, s *scratch[T]) string {
	if s.obstacle != "" {
		return "needs a scratch " + what
	}
	return ""
}

// obstacle gives the first reason not to write. An object that cannot be listed could not be cleaned up safely.
func (w writer) obstacle(feature feature, other string) string {
	switch {
	case !w.readable(feature):
		return unreadable
	case !w.Write:
		return "add --write"
	default:
		return other
	}
}

func (w writer) user(ctx context.Context) *scratch[terdut.User] {
	email := w.name + "@example.invalid"
	s := &scratch[terdut.User]{
		probe: w.probe, feature: featureUsers, obstacle: w.obstacle(featureUsers, ""),
		what: "the user " + w.name,
		list: (*terdut.Client).Users,
		post: func(ctx context.Context, c *terdut.Client) (int64, error) {
			user, err := c.CreateUser(ctx, w.name, email)
			return user.ID, err
		},
		delete:   func(ctx context.Context, c *terdut.Client, id int64) error { return c.DeleteUser(ctx, id) },
		identify: func(u terdut.User) (int64, bool) { return u.ID, u.Username == w.name },
	}
	s.create(ctx, func(u terdut.User) []string {
		return changes(terdut.User{Username: w.name, Email: email}, terdut.User{Username: u.Username, Email: u.Email})
	})
	for _, topic := range []string{w.name, ""} {
		s.update(ctx,
			func(ctx context.Context, c *terdut.Client) error { return c.SetUserTopic(ctx, s.id, topic) },
			func(u terdut.User) []string {
				return changes(terdut.User{NtfyTopic: topic}, terdut.User{NtfyTopic: u.NtfyTopic})
			})
	}
	return s
}

func (w writer) team(ctx context.Context) *scratch[terdut.Team] {
	s := &scratch[terdut.Team]{
		probe: w.probe, feature: featureTeams, obstacle: w.obstacle(featureTeams, ""),
		what: "the team whose name starts with " + w.name,
		list: (*terdut.Client).Teams,
		post: func(ctx context.Context, c *terdut.Client) (int64, error) {
			team, err := c.CreateTeam(ctx, w.name)
			return team.ID, err
		},
		delete:   func(ctx context.Context, c *terdut.Client, id int64) error { return c.DeleteTeam(ctx, id) },
		identify: func(t terdut.Team) (int64, bool) { return t.ID, strings.HasPrefix(t.Name, w.name) },
	}
	named := func(name string) func(terdut.Team) []string {
		return func(t terdut.Team) []string { return changes(terdut.Team{Name: name}, terdut.Team{Name: t.Name}) }
	}
	s.create(ctx, named(w.name))
	renamed := w.name + "-renamed"
	s.update(ctx, func(ctx context.Context, c *terdut.Client) error { return c.RenameTeam(ctx, s.id, renamed) }, named(renamed))
	return s
}

func (w writer) deadmanSwitch(ctx context.Context, team int64, obstacle string) {
	first := terdut.SwitchSettings{
		Name: w.name, Matcher: "check=first,alertname=" + w.name, TimeoutSeconds: scratchTimeout, Severity: "info",
	}
	second := terdut.SwitchSettings{
		Name: w.name + "-renamed", Matcher: "check=second,alertname=" + w.name, TimeoutSeconds: scratchTimeout + 1, Severity: "warning",
	}
	s := &scratch[terdut.Switch]{
		probe: w.probe, feature: featureSwitches, obstacle: w.obstacle(featureSwitches, obstacle),
		what: fmt.Sprintf("the switch in team %d whose name starts with %s", team, w.name),
		list: func(c *terdut.Client, ctx context.Context) ([]terdut.Switch, error) { return c.Switches(ctx, team) },
		post: func(ctx context.Context, c *terdut.Client) (int64, error) {
			created, err := c.CreateSwitch(ctx, team, first)
			return created.ID, err
		},
		delete:   func(ctx context.Context, c *terdut.Client, id int64) error { return c.DeleteSwitch(ctx, team, id) },
		identify: func(sw terdut.Switch) (int64, bool) { return sw.ID, strings.HasPrefix(sw.Name, w.name) },
	}
	holds := func(sent terdut.SwitchSettings, word string) func(terdut.Switch) []string {
		return func(sw terdut.Switch) []string {
			if strings.Contains(sw.Matcher, word) && strings.Contains(sw.Matcher, w.name) {
				sw.Matcher = sent.Matcher // The operator accepts the server's spelling.
			}
			return changes(sent, sw.SwitchSettings)
		}
	}
	s.create(ctx, holds(first, "first"))
	s.update(ctx,
		func(ctx context.Context, c *terdut.Client) error { return c.UpdateSwitch(ctx, team, s.id, second) },
		holds(second, "second"))
	s.remove(ctx)
}

func (w writer) member(ctx context.Context, team int64, obstacle string, user int64) {
	s := &scratch[terdut.Member]{
		probe: w.probe, feature: featureMembers, obstacle: w.obstacle(featureMembers, obstacle),
		what: fmt.Sprintf("the member %s of team %d", w.name, team),
		list: func(c *terdut.Client, ctx context.Context) ([]terdut.Member, error) { return c.Members(ctx, team) },
		post: func(ctx context.Context, c *terdut.Client) (int64, error) {
			return 0, c.SetMember(ctx, team, user, terdut.RoleOwner)
		},
		delete:   func(ctx context.Context, c *terdut.Client, id int64) error { return c.RemoveMember(ctx, team, id) },
		identify: func(m terdut.Member) (int64, bool) { return m.UserID, m.UserID == user },
	}
	has := func(role terdut.Role) func(terdut.Member) []string {
		return func(m terdut.Member) []string { return changes(terdut.Member{Role: role}, terdut.Member{Role: m.Role}) }
	}
	s.create(ctx, has(terdut.RoleOwner))
	s.update(ctx,
		func(ctx context.Context, c *terdut.Client) error {
			return c.SetMember(ctx, team, user, terdut.RoleMember)
		},
		has(terdut.RoleMember))
	s.remove(ctx)
}

// ladder stores a ladder and then an empty one, which is how the operator deletes it.
func (w writer) ladder(ctx context.Context, team int64, obstacle string, user int64) {
	full := terdut.Escalation{RepeatCount: 1, FallbackTopic: w.name, Levels: []terdut.Level{{
		TimeoutSeconds: 300,
		Targets:        []terdut.Target{{Kind: terdut.TargetOnCall}, {Kind: terdut.TargetUser, UserID: user}},
	}}}
	obstacle = w.obstacle(featureEscalation, obstacle)
	for _, sent := range []terdut.Escalation{full, {}} {
		write := w.try(ctx, featureEscalation, obstacle, func(ctx context.Context, c *terdut.Client) error {
			return c.SetEscalation(ctx, team, sent)
		})
		if !write.succeeded() {
			return
		}
		stored, read := get(ctx, w.probe, featureEscalation, func(c *terdut.Client, ctx context.Context) (terdut.Escalation, error) {
			return c.Escalation(ctx, team)
		})
		for _, level := range stored.Levels {
			slices.SortFunc(level.Targets, func(a, b terdut.Target) int { return cmp.Compare(a.UserID, b.UserID) })
		}
		if read.succeeded() {
			w.recordChanges(featureEscalation, write.route, changes(sent, stored))
		}
	}
}

func (w writer) schedule(ctx context.Context, feature feature, team int64, obstacle string, user int64) {
	assign := func(ctx context.Context, c *terdut.Client, replace bool) error {
		return c.AssignDays(ctx, team, user, []string{scratchDay}, replace)
	}
	s := &scratch[terdut.ScheduleEntry]{
		probe: w.probe, feature: feature, obstacle: w.obstacle(feature, obstacle),
		what: fmt.Sprintf("the schedule day %s of %s", scratchDay, w.name),
		list: func(c *terdut.Client, ctx context.Context) ([]terdut.ScheduleEntry, error) {
			return c.Schedule(ctx, team, scratchDay, scratchDay)
		},
		post: func(ctx context.Context, c *terdut.Client) (int64, error) { return 0, assign(ctx, c, false) },
		delete: func(ctx context.Context, c *terdut.Client, id int64) error {
			return c.DeleteScheduleEntry(ctx, team, id)
		},
		identify: func(e terdut.ScheduleEntry) (int64, bool) { return e.ID, e.UserID == user },
	}
	if s.obstacle == "" {
		days, _ := get(ctx, s.probe, s.feature, s.list)
		if slices.ContainsFunc(days, func(e terdut.ScheduleEntry) bool { return e.Date == scratchDay }) {
			s.obstacle = "someone holds the scratch day, " + scratchDay
		}
	}
	onTheDay := func(e terdut.ScheduleEntry) []string {
		return changes(terdut.ScheduleEntry{Date: scratchDay}, terdut.ScheduleEntry{Date: e.Date})
	}
	s.create(ctx, onTheDay)
	s.update(ctx, func(ctx context.Context, c *terdut.Client) error { return assign(ctx, c, true) }, onTheDay)
	s.remove(ctx)
}

func (w writer) integration(ctx context.Context, team int64, obstacle string) {
	s := &scratch[terdut.Integration]{
		probe: w.probe, feature: featureIntegrations, obstacle: w.obstacle(featureIntegrations, obstacle),
		what: fmt.Sprintf("the integration %s in team %d", w.name, team),
		list: func(c *terdut.Client, ctx context.Context) ([]terdut.Integration, error) {
			return c.Integrations(ctx, team)
		},
		post: func(ctx context.Context, c *terdut.Client) (int64, error) {
			created, _, err := c.CreateIntegration(ctx, team, w.name)
			return created.ID, err
		},
		delete:   func(ctx context.Context, c *terdut.Client, id int64) error { return c.DeleteIntegration(ctx, team, id) },
		identify: func(i terdut.Integration) (int64, bool) { return i.ID, i.Name == w.name },
	}
	s.create(ctx, func(i terdut.Integration) []string {
		return changes(terdut.Integration{Name: w.name}, terdut.Integration{Name: i.Name})
	})
	s.remove(ctx)
}
