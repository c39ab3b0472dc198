package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Resource is a kind of thing in Terdut.
type Resource string

// The resources, in the order in which a team's changes are listed.
const (
	Team    Resource = "team"
	User    Resource = "user"
	Webhook Resource = "webhook"
	Switch  Resource = "switch"
	Ladder  Resource = "ladder"
	Member  Resource = "member"

	// rotation is a team's days on call. A report lists them as Days, and not as Changes.
	rotation Resource = "schedule"
)

var (
	resources  = []Resource{Team, User, Webhook, Switch, Ladder, Member}
	resourceOf = map[string]Resource{
		refs.KindTeam: Team, refs.KindUser: User, kindSource: Webhook,
		"TerdutDeadmanSwitch": Switch, "TerdutEscalationRule": Ladder, refs.KindSchedule: rotation,
	}
)

// teamID names a team in a store. The id 0 stands for the server itself.
type teamID struct {
	store string
	id    int64
}

type resourceID struct {
	team     teamID
	resource Resource
	id       int64
}

// held is a resource that Terdut holds.
type held struct {
	name     string
	settings []setting
	// timeouts has each timeout in seconds.
	timeouts []int64
}

type setting struct {
	name, value string
	isSecret    bool
}

func (h held) setting(name string) string {
	if i := slices.IndexFunc(h.settings, func(s setting) bool { return s.name == name }); i >= 0 {
		return h.settings[i].value
	}
	return ""
}

// snapshot is Terdut and the cluster at one moment.
type snapshot struct {
	states map[string]memterdut.State
	teams  map[teamID]*memterdut.Team
	held   map[resourceID]held
	// spellings has the usernames that differ only in letter case, under their spellingKey.
	spellings map[string][]string
	objects   map[manifest.Key]refs.Object
	// managers has the object that manages each resource.
	managers map[resourceID]refs.Object
	// inFiles has, for each team that the files use, a TerdutTeam that refers to it.
	inFiles map[teamID]refs.Object
	// inherited has the webhooks that a deleted source has passed on, and that its replacement has yet to delete.
	inherited sets.Set[resourceID]
}

func spellingKey(store, username string) string { return store + "/" + strings.ToLower(username) }

func keyOf(obj refs.Object) manifest.Key {
	return manifest.Key{Kind: obj.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (p *planner) snapshot(states map[string]memterdut.State) snapshot {
	s := snapshot{
		states: states, teams: map[teamID]*memterdut.Team{}, held: map[resourceID]held{},
		objects: map[manifest.Key]refs.Object{}, managers: map[resourceID]refs.Object{},
		inFiles: map[teamID]refs.Object{}, inherited: sets.New[resourceID](), spellings: map[string][]string{},
	}
	for store, state := range states {
		server := teamID{store: store}
		s.teams[server] = &memterdut.Team{Schedule: state.Schedule}
		for _, u := range state.Users {
			key := spellingKey(store, u.Username)
			s.spellings[key] = append(s.spellings[key], u.Username)
			topic := setting{name: "topic", value: u.NtfyTopic, isSecret: true}
			s.held[resourceID{server, User, u.ID}] = held{name: u.Username, settings: []setting{topic}}
		}
		for i := range state.Teams {
			s.addTeam(teamID{store, state.Teams[i].ID}, &state.Teams[i], state)
		}
	}

	objects := p.cluster.operator.Objects()
	slices.SortFunc(objects, func(a, b refs.Object) int { return compareKeys(keyOf(a), keyOf(b)) })
	for _, obj := range objects {
		s.objects[keyOf(obj)] = obj
		for _, record := range obj.Previous() {
			if record.Inherited {
				s.inherited.Insert(p.resourceAt(obj.Kind, record.Remote))
			}
		}
		remote := obj.Remote()
		if remote == nil {
			continue
		}
		id := p.resourceAt(obj.Kind, *remote)
		if team, isTeam := obj.Object.(*v1alpha1.TerdutTeam); isTeam {
			id.team.id = remote.ID
			if remote.ID == 0 {
				continue
			}
			s.inFiles[id.team] = obj
			if team.Spec.TeamID != 0 {
				continue
			}
		}
		s.managers[id] = obj
	}
	return s
}

// resourceAt gives the resource that an object of a kind has recorded in its status.
func (p *planner) resourceAt(kind string, remote v1alpha1.Remote) resourceID {
	return resourceID{teamID{p.servers.storeOf[remote.Server], remote.Team.ID}, resourceOf[kind], remote.ID}
}

func (s snapshot) addTeam(id teamID, team *memterdut.Team, state memterdut.State) {
	s.teams[id] = team
	s.held[resourceID{id, Team, team.ID}] = held{name: team.Name}
	for _, member := range team.Members {
		s.held[resourceID{id, Member, member.UserID}] = held{
			name: state.UserByID(member.UserID).Username, settings: []setting{{name: "role", value: member.Role}},
		}
	}
	for _, webhook := range team.Integrations {
		s.held[resourceID{id, Webhook, webhook.ID}] = held{name: strings.TrimSuffix(webhook.Name, "-"+unknownUID)}
	}
	for _, sw := range team.Switches {
		s.held[resourceID{id, Switch, sw.ID}] = held{
			name: sw.Name, timeouts: []int64{sw.TimeoutSeconds},
			settings: []setting{
				{name: "matcher", value: sw.Matcher},
				{name: "timeout", value: duration(sw.TimeoutSeconds)},
				{name: "severity", value: sw.Severity},
			},
		}
	}
	if len(team.Escalation.Levels) > 0 || team.Escalation.FallbackTopic != "" {
		s.held[resourceID{team: id, resource: Ladder}] = heldLadder(team, state)
	}
}

func heldLadder(team *memterdut.Team, state memterdut.State) held {
	ladder := held{name: team.Name}
	var levels []string
	for _, level := range team.Escalation.Levels {
		var targets []string
		for _, target := range level.Targets {
			who := "on call"
			if target.UserID != 0 {
				who = cmp.Or(state.UserByID(target.UserID).Username, "a deleted user")
			}
			targets = append(targets, who)
		}
		levels = append(levels, strings.Join(targets, " + ")+" for "+duration(level.TimeoutSeconds))
		ladder.timeouts = append(ladder.timeouts, level.TimeoutSeconds)
	}
	ladder.settings = []setting{
		{name: "levels", value: "[" + strings.Join(levels, ", ") + "]"},
		{name: "repeats", value: fmt.Sprint(team.Escalation.RepeatCount)},
		{name: "fallback topic", value: team.Escalation.FallbackTopic, isSecret: true},
	}
	return ladder
}

// schedule gives the object that manages a team's days, or nil.
func (s snapshot) schedule(team teamID) *v1alpha1.TerdutSchedule {
	obj, _ := s.managers[resourceID{team: team, resource: rotation}].Object.(*v1alpha1.TerdutSchedule)
	return obj
}

func duration(seconds int64) string {
	return model.Duration(time.Duration(seconds) * time.Second).String()
}

// place names a team for the report. A team that is renamed goes by its new name.
func (p *planner) place(team teamID, before, after snapshot) Place {
	place := Place{Team: cmp.Or(after.teams[team], before.teams[team]).Name}
	if len(p.servers.stores) > 1 {
		place.Server = team.store
	}
	return place
}

// union gives the keys of two maps, sorted, and each once.
func union[K comparable, V any](a, b map[K]V, compare func(K, K) int) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.SortFunc(keys, compare)
	return slices.Compact(keys)
}

func compareTeams(a, b teamID) int {
	return cmp.Or(cmp.Compare(a.store, b.store), cmp.Compare(a.id, b.id))
}

func compareResources(a, b resourceID) int {
	return cmp.Or(compareTeams(a.team, b.team), cmp.Compare(a.resource, b.resource), cmp.Compare(a.id, b.id))
}
