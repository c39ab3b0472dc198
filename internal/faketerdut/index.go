package faketerdut

import (
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
)

// index keeps the cost of a webhook from growing with the number of alerts, incidents and switches. What it holds of
// a deleted team is never asked for again.
type index struct {
	// alerts gives the id for a set of labels.
	alerts map[teamKey]int64
	// groups gives the newest incident of a group key.
	groups map[teamKey]int64
	// firing counts the alerts that keep an incident open.
	firing map[int64]int
	// switches gives the ids for a matcher, and labelSets the few lists of label names that a team's matchers use.
	switches  map[teamKey][]int64
	labelSets map[int64][][]string
}

type teamKey struct {
	team int64
	key  string
}

// alertKey relies on fmt, which prints a map in the order of its keys.
func alertKey(team int64, labels map[string]string) teamKey {
	return teamKey{team, fmt.Sprintf("%q", labels)}
}

func matcherKey(team *Team, terms memterdut.Matcher) teamKey {
	return teamKey{team.ID, fmt.Sprintf("%q", []memterdut.Term(terms))}
}

func (s *Server) reindex() {
	s.index = index{map[teamKey]int64{}, map[teamKey]int64{}, map[int64]int{}, map[teamKey][]int64{}, map[int64][][]string{}}
	for _, alert := range s.db.Alerts {
		s.index.alerts[alertKey(alert.TeamID, alert.Labels)] = alert.ID
		s.index.firing[alert.IncidentID]++
	}
	for _, incident := range s.db.Incidents {
		s.index.groups[teamKey{incident.TeamID, incident.GroupKey}] = incident.ID
	}
	for _, team := range s.db.Teams {
		for _, sw := range team.Switches {
			s.index.addSwitch(&team, &sw)
		}
	}
}

func (x index) addSwitch(team *Team, sw *Switch) {
	terms, err := memterdut.ParseMatcher(sw.Matcher)
	if err != nil {
		return // Only Edit can store such a matcher, and it matches nothing.
	}
	key := matcherKey(team, terms)
	x.switches[key] = append(x.switches[key], sw.ID)

	names := make([]string, len(terms))
	for i, t := range terms {
		names[i] = t.Label
	}
	if !slices.ContainsFunc(x.labelSets[team.ID], func(known []string) bool { return slices.Equal(known, names) }) {
		x.labelSets[team.ID] = append(x.labelSets[team.ID], names)
	}
}

func (x index) removeSwitch(team *Team, sw *Switch) {
	if terms, err := memterdut.ParseMatcher(sw.Matcher); err == nil {
		key := matcherKey(team, terms)
		x.switches[key] = slices.DeleteFunc(x.switches[key], func(id int64) bool { return id == sw.ID })
	}
}

// switchesFor gives the switches that the labels match. For each list of names, just one matcher can.
func (x index) switchesFor(team *Team, labels map[string]string) (ids []int64) {
	for _, names := range x.labelSets[team.ID] {
		terms := make(memterdut.Matcher, len(names))
		for i, name := range names {
			terms[i] = memterdut.Term{Label: name, Value: labels[name]}
		}
		ids = append(ids, x.switches[matcherKey(team, terms)]...)
	}
	return ids
}
