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
	"github.com/terdut-operator/terdut-operator/internal/tools/retryafter"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// copier copies the real Terdut into a store. After an error it reads nothing more.
type copier struct {
	*planner
	ctx context.Context
	err error
}

// read notes what the server lacks, or the key may not see, and takes that for empty.
func read[T any](c *copier, what string, get func(context.Context) (T, error)) (reply T, ok bool) {
	if c.err != nil {
		return reply, false
	}
	err := retryafter.Do(c.ctx, func() (err error) { reply, err = get(c.ctx); return err })
	if converge.Unlistable(err) {
		c.report.unread(what + ", which Terdut does not show to this key")
	} else {
		c.err = err
	}
	return reply, err == nil
}

func readOf[T any](c *copier, team terdut.Team, what string, get func(context.Context, int64) (T, error)) T {
	whose := "team " + team.Name
	if team.ID == terdut.ServerWide {
		whose = "the server"
	}
	reply, _ := read(c, "the "+what+" of "+whose, func(ctx context.Context) (T, error) { return get(ctx, team.ID) })
	return reply
}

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
	if err := retryafter.Do(ctx, func() error { return p.Terdut.Health(ctx) }); err != nil {
		return err
	}
	for _, name := range names {
		if name != s.live {
			p.report.NotChecked = append(p.report.NotChecked, "what TerdutServer "+name+" holds beside the files")
		}
	}

	c := &copier{planner: p, ctx: ctx}
	users, _ := read(c, "the users", p.Terdut.Users)
	me, _ := p.Terdut.Me(ctx) // The operator's key may be another's anyway.
	for _, u := range users {
		store.Users = append(store.Users, memterdut.User{
			ID: u.ID, CreatedAt: u.CreatedAt, Username: u.Username, Email: u.Email, NtfyTopic: u.NtfyTopic, OwnsKey: u.ID == me.ID,
		})
	}
	teams, listed := read(c, "the teams", p.Terdut.Teams)
	for _, obj := range each[*v1alpha1.TerdutTeam](p.was, p.is) {
		if id := obj.Spec.TeamID; !listed && id != 0 && !slices.ContainsFunc(teams, func(t terdut.Team) bool { return t.ID == id }) {
			teams, store.Profile = append(teams, terdut.Team{ID: id, Name: fmt.Sprint("id ", id)}), memterdut.SwitchesOnly
		}
	}
	for _, team := range teams {
		store.Teams = append(store.Teams, c.team(team))
	}
	store.Schedule = c.shifts(terdut.Team{ID: terdut.ServerWide})
	store.Tidy()

	alerts := inventory.New(p.Terdut, inventory.Watcher{}, time.Now).Alerts
	if received, ok := read(c, "the alerts", func(ctx context.Context) (inventory.Alerts, error) { return alerts.Get(ctx, time.Now()) }); ok && !received.Cut {
		p.alerts = &received
	} else if ok {
		p.report.unread("the alerts, of which Terdut has too many to list")
	}
	return cmp.Or(c.err, p.restoreSources(store))
}

func (c *copier) team(from terdut.Team) memterdut.Team {
	client, team := c.Terdut, memterdut.Team{ID: from.ID, CreatedAt: from.CreatedAt, Name: from.Name, Schedule: c.shifts(from)}
	for _, member := range readOf(c, from, "members", client.Members) {
		team.Members = append(team.Members, memterdut.Member{UserID: member.UserID, Role: string(member.Role)})
	}
	for _, sw := range readOf(c, from, "switches", client.Switches) {
		team.Switches = append(team.Switches, memterdut.Switch{
			ID: sw.ID, CreatedAt: sw.CreatedAt, Name: sw.Name, Matcher: sw.Matcher, TimeoutSeconds: sw.TimeoutSeconds, Severity: sw.Severity,
		})
	}
	for _, integration := range readOf(c, from, "webhooks", client.Integrations) {
		team.Integrations = append(team.Integrations, memterdut.Integration{ID: integration.ID, CreatedAt: integration.CreatedAt, Name: integration.Name})
	}
	ladder := readOf(c, from, "ladder", client.Escalation)
	team.Escalation = memterdut.Escalation{RepeatCount: int(ladder.RepeatCount), FallbackTopic: ladder.FallbackTopic}
	for _, level := range ladder.Levels {
		copied := memterdut.Level{TimeoutSeconds: level.TimeoutSeconds}
		for _, target := range level.Targets {
			copied.Targets = append(copied.Targets, memterdut.Target{Kind: string(target.Kind), UserID: target.UserID})
		}
		team.Escalation.Levels = append(team.Escalation.Levels, copied)
	}
	return team
}

func (c *copier) shifts(team terdut.Team) (shifts []memterdut.Shift) {
	for _, day := range readOf(c, team, "days", func(ctx context.Context, id int64) ([]terdut.ScheduleEntry, error) {
		return c.Terdut.Schedule(ctx, id, date(c.Now), date(c.Now.AddDate(0, 0, inventory.ScheduleDays-1)))
	}) {
		shifts = append(shifts, memterdut.Shift{Date: day.Date, UserID: day.UserID})
	}
	return shifts
}

// restoreSources gives each source the UID and the Secret that it has in the real cluster, as far as Terdut shows them.
// Otherwise it would make a new webhook, and rename its heartbeat.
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
		identity := v1alpha1.Identity{ID: webhook.ID, Name: webhook.Name, CreatedAt: webhook.CreatedAt.UTC().Format(time.RFC3339Nano)}
		if err := p.cluster.add(secretKey, alertsource.RestoredSecret(p.Terdut, obj, identity)); err != nil {
			return err
		}
	}
	return nil
}
