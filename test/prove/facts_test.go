package prove

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// thing is something in Terdut, such as the switch "watchdog" of the team "ops".
type thing struct{ team, noun, name string }

func (t thing) String() string { return strings.TrimSpace(t.team + " " + t.noun + " " + t.name) }

// facts says what Terdut holds, in words that have no id in them.
type facts map[thing]string

var uid = regexp.MustCompile(`-[0-9a-f]{8}$|[0-9a-f-]{36}`)

// factsOf also gives the id of each thing that has one. Two things of one name give two values.
func factsOf(state faketerdut.State, today time.Time) (facts, map[thing]int64) {
	all, ids, usernames := facts{}, map[thing]int64{}, map[int64]string{}
	add := func(t thing, id int64, value string) {
		if all[t] != "" {
			value = all[t] + " AND " + value
		}
		all[t], ids[t] = value, id
	}
	for _, user := range state.Users {
		usernames[user.ID] = user.Username
		add(thing{"", "user", user.Username}, user.ID, "topic "+user.NtfyTopic)
	}
	for _, team := range state.Teams {
		add(thing{"", "team", team.Name}, team.ID, "exists")
		for _, member := range team.Members {
			add(thing{team.Name, "member", usernames[member.UserID]}, 0, member.Role)
		}
		for _, sw := range team.Switches {
			timeout := time.Duration(sw.TimeoutSeconds) * time.Second
			add(thing{team.Name, "switch", sw.Name}, sw.ID, map[bool]string{false: timeout.String(), true: "paused"}[timeout > time.Hour])
		}
		for _, level := range team.Escalation.Levels {
			add(thing{team.Name, "ladder", ""}, 0, usernames[level.Targets[0].UserID])
		}
		for _, shift := range team.Schedule {
			add(day(team.Name, int(must(time.Parse(time.DateOnly, shift.Date)).Sub(today).Hours()/24)), 0, usernames[shift.UserID])
		}
		for _, integration := range team.Integrations {
			add(thing{team.Name, "webhook", uid.ReplaceAllString(integration.Name, "")}, 0, "exists")
		}
	}
	return all, ids
}

func day(team string, fromToday int) thing { return thing{team, "day", fmt.Sprint(fromToday)} }

// differences lists where the facts are not as wanted. Today's holder finishes the day whatever happens, and is left out.
func (f facts) differences(want facts) (lines []string) {
	things := maps.Clone(f)
	maps.Copy(things, want)
	for t := range things {
		if f[t] != want[t] && t != day(t.team, 0) {
			lines = append(lines, fmt.Sprintf("%s is %q, want %q", t, f[t], want[t]))
		}
	}
	slices.Sort(lines)
	return lines
}

// inAnyTeam says whether some team has the thing.
func (f facts) inAnyTeam(wanted thing) bool {
	for t := range f {
		if t.noun == wanted.noun && t.name == wanted.name && t.team != untouchedTeam {
			return true
		}
	}
	return false
}
