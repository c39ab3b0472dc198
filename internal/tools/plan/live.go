package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/internal/tools/survey"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// copier copies the real Terdut into a store.
type copier struct {
	*planner
	// err is Terdut's answer for the first team that it does not have.
	err error
}

// shown gives the value of a part. If Terdut does not show the part, the report says so, and the value is empty.
func shown[T any](c *copier, what string, part survey.Part[T]) T {
	if converge.Unlistable(part.Refusal) {
		c.report.unread(what + ", which Terdut does not show to this key")
	} else {
		c.err = cmp.Or(c.err, part.Refusal)
	}
	return part.Value
}

// readTerdut fills the store of the server at --endpoint with what that server holds.
func (p *planner) readTerdut(ctx context.Context) error {
	s := p.servers
	names := slices.Sorted(maps.Keys(s.stores))
	s.live = cmp.Or(s.byEndpoint[p.Terdut.Endpoint()], s.storeOf["default"])
	if len(names) == 1 {
		s.live = names[0]
	}
	store := s.stores[s.live]
	if store == nil {
		return errors.New("--endpoint is that of none of the TerdutServers in the files")
	}
	if err := p.Terdut.Health(ctx); err != nil {
		return err
	}
	for _, name := range names {
		if name != s.live {
			p.report.NotChecked = append(p.report.NotChecked, "what TerdutServer "+name+" holds beside the files")
		}
	}

	if err := (&copier{planner: p}).copyInto(ctx, store); err != nil {
		return err
	}
	if err := p.readAlerts(ctx); err != nil {
		return err
	}
	return p.restoreSources(store)
}

func (c *copier) copyInto(ctx context.Context, store *memterdut.Store) error {
	reader := survey.Survey{Client: c.Terdut, From: c.Now, To: c.Now.AddDate(0, 0, inventory.ScheduleDays-1)}
	server, err := reader.Server(ctx)
	if err != nil {
		return err
	}
	me, _ := c.Terdut.Me(ctx) // This is only a guess, since the operator may use someone else's key.
	for _, u := range shown(c, "the users", server.Users) {
		store.Users = append(store.Users, memterdut.User{
			ID: u.ID, CreatedAt: u.CreatedAt, Username: u.Username, Email: u.Email, NtfyTopic: u.NtfyTopic,
			OwnsKey: u.ID == me.ID,
		})
	}
	teams := shown(c, "the teams", server.Teams)
	if server.Teams.Refusal != nil {
		teams = c.teamsReferredToByID()
		if len(teams) > 0 {
			store.Profile = memterdut.SwitchesOnly
		}
	}
	for _, team := range teams {
		holds, err := reader.Team(ctx, team.ID)
		if err != nil {
			return err
		}
		store.Teams = append(store.Teams, c.team(team, holds))
	}
	store.Schedule = copyShifts(shown(c, "the days of the server", server.Schedule))
	store.Tidy()
	return c.err
}

func (p *planner) teamsReferredToByID() (teams []terdut.Team) {
	for _, obj := range each[*v1alpha1.TerdutTeam](p.was, p.is) {
		team := terdut.Team{ID: obj.Spec.TeamID, Name: fmt.Sprint("id ", obj.Spec.TeamID)}
		if team.ID != 0 && !slices.Contains(teams, team) {
			teams = append(teams, team)
		}
	}
	return teams
}

func (c *copier) team(from terdut.Team, holds survey.Team) memterdut.Team {
	ofTeam := " of team " + from.Name
	team := memterdut.Team{ID: from.ID, CreatedAt: from.CreatedAt, Name: from.Name}
	team.Schedule = copyShifts(shown(c, "the days"+ofTeam, holds.Schedule))
	for _, member := range shown(c, "the members"+ofTeam, holds.Members) {
		team.Members = append(team.Members, memterdut.Member{UserID: member.UserID, Role: string(member.Role)})
	}
	for _, sw := range shown(c, "the switches"+ofTeam, holds.Switches) {
		team.Switches = append(team.Switches, memterdut.Switch{
			ID: sw.ID, CreatedAt: sw.CreatedAt, Name: sw.Name,
			Matcher: sw.Matcher, TimeoutSeconds: sw.TimeoutSeconds, Severity: sw.Severity,
		})
	}
	for _, webhook := range shown(c, "the webhooks"+ofTeam, holds.Integrations) {
		team.Integrations = append(team.Integrations, memterdut.Integration{
			ID: webhook.ID, CreatedAt: webhook.CreatedAt, Name: webhook.Name,
		})
	}
	team.Escalation = copyLadder(shown(c, "the ladder"+ofTeam, holds.Ladder))
	return team
}

func copyLadder(from terdut.Escalation) memterdut.Escalation {
	ladder := memterdut.Escalation{RepeatCount: int(from.RepeatCount), FallbackTopic: from.FallbackTopic}
	for _, level := range from.Levels {
		copied := memterdut.Level{TimeoutSeconds: level.TimeoutSeconds}
		for _, target := range level.Targets {
			copied.Targets = append(copied.Targets, memterdut.Target{Kind: string(target.Kind), UserID: target.UserID})
		}
		ladder.Levels = append(ladder.Levels, copied)
	}
	return ladder
}

func copyShifts(days []terdut.ScheduleEntry) (shifts []memterdut.Shift) {
	for _, day := range days {
		shifts = append(shifts, memterdut.Shift{Date: day.Date, UserID: day.UserID})
	}
	return shifts
}

// readAlerts reads the alerts that Terdut has received, which show whether a switch's heartbeat arrives.
func (p *planner) readAlerts(ctx context.Context) error {
	received, err := inventory.New(p.Terdut, inventory.Watcher{}, time.Now).Alerts.Get(ctx, time.Now())
	switch {
	case converge.Unlistable(err):
		p.report.unread("the alerts, which Terdut does not show to this key")
	case err != nil:
		return err
	case received.Cut:
		p.report.unread("the alerts, of which Terdut has too many to list")
	default:
		p.alerts = &received
	}
	return nil
}

// restoreSources gives each source the UID and the Secret that it has in the real cluster, as far as Terdut shows them.
// Without those, the simulated source would create a new webhook and change its heartbeat's labels.
func (p *planner) restoreSources(store *memterdut.Store) error {
	webhooks, matchers := map[string]memterdut.Integration{}, map[string][]string{}
	for _, team := range store.Teams {
		for _, integration := range team.Integrations {
			webhooks[alertsource.Stem(integration.Name)] = integration
		}
		for _, sw := range team.Switches {
			source, uid := alertsource.SourceOf(sw.Matcher)
			matchers[source] = append(matchers[source], uid)
		}
	}
	clusterName := ""
	for key, server := range each[*v1alpha1.TerdutServer](p.was, p.is) {
		if p.servers.storeOf[key.Name] == p.servers.live {
			clusterName = server.Spec.ClusterName
		}
	}
	for key, obj := range each[*v1alpha1.TerdutAlertSource](p.was, p.is) {
		plain := converge.Qualify("", key.Namespace, key.Name)
		webhook := cmp.Or(webhooks[converge.Qualify(clusterName, key.Namespace, key.Name)], webhooks[plain])
		uid := strings.TrimPrefix(webhook.Name, alertsource.Stem(webhook.Name)+"-")
		if i := slices.IndexFunc(matchers[plain], func(whole string) bool { return strings.HasPrefix(whole, uid) }); i >= 0 {
			uid = matchers[plain][i]
		}
		obj.UID = cmp.Or(obj.UID, types.UID(uid), uidOf(key, obj))
		secretKey := manifest.Key{Kind: "Secret", Namespace: key.Namespace, Name: alertsource.SecretName(obj)}
		if stored := p.was.objects[key]; webhook.ID == 0 || secretKey.Name == "" || stored != nil && stored != obj {
			continue
		}
		identity := v1alpha1.Identity{
			ID: webhook.ID, Name: webhook.Name, CreatedAt: webhook.CreatedAt.UTC().Format(time.RFC3339Nano),
		}
		if err := p.cluster.add(secretKey, alertsource.RestoredSecret(p.Terdut, obj, identity)); err != nil {
			return err
		}
	}
	return nil
}
