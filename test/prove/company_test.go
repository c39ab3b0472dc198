//go:build !race

package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

const horizon = 30

// dayZero is when the clock of testing/synctest starts. It is a Saturday.
var dayZero = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func midnight(day int) time.Time { return dayZero.AddDate(0, 0, day) }
func date(day int) string        { return midnight(day).Format(time.DateOnly) }

// team is the year's model of one team. It is written from the manual, and shares no code with the planners.
type team struct {
	name      string
	shiftDays int
	// lineUps is in order of time. Each replaces the one before, when someone joins or leaves.
	lineUps []lineUp
	// weekend, if there is one, takes turns by the week on Saturdays and Sundays.
	weekend []string
	// The lead is the ladder's last level, and in no layer. The manager is only a member, and has no topic.
	lead, manager   string
	away, overrides []period
	swaps           map[int]string
	// The switches are paused from 11:00 on the first day of pause until 18:00 on its last.
	pause   period
	members []string
}

type lineUp struct {
	from   int
	people []string
}

type period struct {
	person   string
	from, to int
}

func (p period) has(day int) bool { return p.from <= day && day <= p.to }

func (t *team) latest() lineUp { return t.lineUps[len(t.lineUps)-1] }

// staff is everyone who is not about to leave.
func (t *team) staff() []string {
	return slices.Concat(t.latest().people, t.weekend, []string{t.lead, t.manager})
}

func (t *team) lineUpOn(day int) (on lineUp) {
	for _, l := range t.lineUps {
		if l.from <= day {
			on = l
		}
	}
	return on
}

func (t *team) isAway(person string, day int) bool {
	return slices.ContainsFunc(t.away, func(p period) bool { return p.person == person && p.has(day) })
}

func (t *team) override(day int) (person string) {
	for _, p := range t.overrides {
		if p.has(day) {
			person = p.person
		}
	}
	return person
}

// planned is whom the manifest puts on a day. No two people of a team are ever away together.
func (t *team) planned(day int) string {
	l := t.lineUpOn(day)
	people, turn := l.people, (day-l.from)/t.shiftDays
	if t.weekend != nil && day%7 < 2 {
		people, turn = t.weekend, day/7
	}
	switch person := people[turn%len(people)]; {
	case t.override(day) != "":
		return t.override(day)
	case t.isAway(person, day):
		return people[(turn+1)%len(people)]
	default:
		return person
	}
}

func (t *team) onCall(day int) string {
	if person, swapped := t.swaps[day]; swapped {
		return person
	}
	return t.planned(day)
}

// second is the next other person to hold a day, who is not away today. If it is "", the holder is paged again.
func (t *team) second(today int) string {
	for day := today + 1; day < today+horizon; day++ {
		if person := t.onCall(day); person != t.onCall(today) && !t.isAway(person, today) {
			return person
		}
	}
	return ""
}

// third is the lead or, while the lead is away, the second.
func (t *team) third(today int) string {
	if t.isAway(t.lead, today) {
		return t.second(today)
	}
	return t.lead
}

func (t *team) ladder(today int) string { return t.second(today) + " AND " + t.third(today) }

// dropOverrides follows the manual: whoever is away gives up their overrides for those days.
func (t *team) dropOverrides() {
	t.overrides = slices.DeleteFunc(t.overrides, func(o period) bool {
		return slices.ContainsFunc(t.away, func(a period) bool {
			return a.person == o.person && a.from <= o.to && o.from <= a.to
		})
	})
}

// dropSwaps forgets the swaps that an edit has undone, or has made part of the plan.
func (t *team) dropSwaps() {
	maps.DeleteFunc(t.swaps, func(day int, person string) bool {
		return t.override(day) != "" || t.isAway(person, day) ||
			!slices.Contains(t.lineUpOn(day).people, person) || person == t.planned(day)
	})
}

// manifests gives the team's objects, as Git holds them today.
func (t *team) manifests(today int, server string) []*memcluster.Object {
	list := func(people []string) string { return "[" + strings.Join(people, ", ") + "]" }
	periods := func(all []period) (entries []string) {
		for _, p := range all {
			if p.to >= today {
				entries = append(entries,
					fmt.Sprintf("{username: %s, from: '%s', to: '%s'}", p.person, date(p.from), date(p.to)))
			}
		}
		return entries
	}
	var layers, members []string
	for _, l := range t.lineUps[1:] {
		layers = append(layers, fmt.Sprintf("{from: '%s', users: %s}", date(l.from), list(l.people)))
	}
	if t.weekend != nil {
		layers = append(layers,
			fmt.Sprintf("{from: '%s', days: [Sat, Sun], shiftDays: 7, users: %s}", date(0), list(t.weekend)))
	}
	pause := ""
	if t.pause.to >= today {
		pause = fmt.Sprintf(", pauseFrom: '%sT11:00:00Z', pauseUntil: '%sT18:00:00Z'",
			date(t.pause.from), date(t.pause.to))
	}

	onServer, ofTeam := "serverRef: {name: "+server+"}, ", "teamRef: {name: "+t.name+"}, "
	var users []*memcluster.Object
	for _, person := range t.members {
		members = append(members, "{username: "+person+"}")
		topic := map[bool]string{false: person, true: "''"}[person == t.manager]
		spec := fmt.Sprintf("%sdeletionPolicy: Delete, email: %s@example.com, ntfyTopic: %s", onServer, person, topic)
		users = append(users, object(kindUser, "", person, spec))
	}
	return append(users,
		object("TerdutServerBinding", t.name, "all", onServer),
		object(kindTeam, t.name, t.name, onServer+"members: "+list(members)),
		object(kindSchedule, t.name, "rota", fmt.Sprintf(
			"%susers: %s, startDate: '%s', shiftDays: %d, horizonDays: %d, layers: %s, away: %s, overrides: %s",
			ofTeam, list(t.lineUps[0].people), date(0), t.shiftDays, horizon,
			list(layers), list(periods(t.away)), list(periods(t.overrides)))),
		object(kindRule, t.name, "ladder", ofTeam+"levels: [{timeout: 5m, targets: [{type: OnCall}]}, "+
			"{timeout: 5m, targets: [{type: NextOnCall}]}, "+
			"{timeout: 5m, targets: [{type: User, username: "+t.lead+"}]}]"),
		object(kindSource, t.name, "prometheus", ofTeam+"secretName: webhook"),
		object(kindSwitch, t.name, "nightly", ofTeam+"matcher: alertname=Nightly, timeout: 26h"+pause),
		object(kindSwitch, t.name, "watchdog", ofTeam+"matcher: alertname=Watchdog, timeout: 5m"+pause))
}
