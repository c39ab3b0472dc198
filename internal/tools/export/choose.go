package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/survey"
)

// team is a remote team and what it holds.
type team struct {
	terdut.Team
	objectName string
	// byID is set if the manifest refers to the team by its id, and so manages neither its name nor its members.
	byID  bool
	holds survey.Team
}

func (t team) String() string {
	if t.Name == "" {
		return fmt.Sprintf("team %d", t.ID)
	}
	return "team " + quote(t.Name)
}

func (e *exporter) chooseUsers(listed survey.Part[[]terdut.User]) error {
	users, err := listed.Value, listed.Refusal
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
func (e *exporter) chooseTeams(list survey.Part[[]terdut.Team]) ([]team, error) {
	remote, listed := list.Value, list.Refusal == nil
	if !listed {
		e.warn("teams cannot be listed, so only those given with --team-id are exported: %v", list.Refusal)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(e.TeamIDs))) {
			remote = append(remote, terdut.Team{ID: id})
		}
	}
	if err := e.findWanted(remote, listed); err != nil {
		return nil, err
	}

	// Object names are derived from all the teams, so a team gets the same name whichever teams are exported.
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

// exists says whether the server has the team. If teams cannot be listed, the reply for its switches tells.
func (t team) exists() bool {
	kind := terdut.KindOf(t.holds.Switches.Refusal)
	return t.Name != "" || kind != terdut.NotFound && kind != terdut.Absent
}

// warnOfOmissions names what the team holds, or may hold, that its manifests leave out.
func (e *exporter) warnOfOmissions(t team) {
	e.warnOfRefusal(t, "switches", t.holds.Switches.Refusal)
	if !t.byID {
		e.warnOfRefusal(t, "members", t.holds.Members.Refusal)
	}
	e.warnOfRefusal(t, "escalation rules", t.holds.Ladder.Refusal)
	if len(t.holds.Integrations.Value) > 0 {
		e.warn("%s: its integrations are left out, since their keys cannot be read; they keep working", t)
	}
	e.warnOfSchedule(t.String()+": its schedule", t.holds.Schedule.Value)
}

// warnOfRefusal warns once about a route that the server lacks, and once for each team that the key may not see.
func (e *exporter) warnOfRefusal(t team, what string, refusal error) {
	if terdut.KindOf(refusal) == terdut.Forbidden {
		e.warn("%s are left out: %s: %v", what, t, refusal)
	} else if refusal != nil {
		e.warn("%s are left out: %v", what, refusal)
	}
}

func (e *exporter) warnOfSchedule(whose string, days []terdut.ScheduleEntry) {
	if len(days) > 0 {
		e.warn("%s is left out, since the rotation cannot be worked out from the days; "+
			"the days stay until a TerdutSchedule takes over", whose)
	}
}
