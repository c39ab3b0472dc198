package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

var uidPart = regexp.MustCompile(`-[0-9a-f]{8}$`)

func changesBetween(before, after faketerdut.State) (changes []string) {
	type place struct {
		resource string
		team     int64
		key      string
	}
	type thing struct{ name, content string }
	teamNames := map[int64]string{}
	contents := func(state faketerdut.State) map[place]thing {
		things := map[place]thing{}
		for _, user := range state.Users {
			things[place{"user", 0, fmt.Sprint(user.ID)}] = thing{user.Username, user.NtfyTopic}
		}
		for _, team := range state.Teams {
			teamNames[team.ID] = team.Name
			things[place{"team", team.ID, ""}] = thing{team.Name, ""}
			for _, member := range team.Members {
				things[place{"member", team.ID, fmt.Sprint(member.UserID)}] = thing{state.UserByID(member.UserID).Username, member.Role}
			}
			for _, sw := range team.Switches {
				things[place{"switch", team.ID, fmt.Sprint(sw.ID)}] = thing{sw.Name, fmt.Sprint(sw.Matcher, sw.TimeoutSeconds, sw.Severity)}
			}
			for _, integration := range team.Integrations {
				things[place{"webhook", team.ID, integration.Key}] = thing{uidPart.ReplaceAllString(integration.Name, ""), ""}
			}
			if len(team.Escalation.Levels) > 0 {
				things[place{"ladder", team.ID, ""}] = thing{team.Name, fmt.Sprint(team.Escalation)}
			}
			for _, shift := range team.Schedule {
				things[place{"day", team.ID, shift.Date}] = thing{state.UserByID(shift.UserID).Username, ""}
			}
		}
		return things
	}
	was, is := contents(before), contents(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	for at := range all {
		action := "update"
		switch from, to := was[at], is[at]; {
		case from == to, at.resource == "ladder" && from.content == to.content:
			continue
		case at.resource == "day":
			changes = append(changes, fmt.Sprintln(at.key, teamNames[at.team], from.name, "to", to.name))
			continue
		case from == thing{}:
			action = "create"
		case to == thing{}:
			action = "delete"
		}
		changes = append(changes, fmt.Sprintln(action, at.resource, teamNames[at.team], cmp.Or(is[at], was[at]).name))
	}
	slices.Sort(changes)
	return changes
}

// lossesBetween gives the deletions, except those of members, and the days of the coming week that were emptied. Later
// days may have been given up with a shorter horizon.
func lossesBetween(before, after faketerdut.State) []string {
	return slices.DeleteFunc(changesBetween(before, after), func(change string) bool {
		isDeletion := strings.HasPrefix(change, "delete") && !strings.HasPrefix(change, "delete member")
		return !isDeletion && (!strings.HasSuffix(change, " to \n") || change >= day(7))
	})
}
