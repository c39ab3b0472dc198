package prove

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

const (
	kindUser     = "TerdutUser"
	kindTeam     = "TerdutTeam"
	kindSwitch   = "TerdutDeadmanSwitch"
	kindRule     = "TerdutEscalationRule"
	kindSchedule = "TerdutSchedule"
	kindSource   = "TerdutAlertSource"

	untouchedTeam = "untouched"
)

// version is one of the contents that every kind has.
type version int

const (
	first version = iota
	second
	// handMade is never applied. It is what a person made in Terdut, under the same name.
	handMade
)

// manifest is an object of a story, together with what it should make in Terdut.
type manifest struct {
	kind, namespace, name string
	version               version
	// called is the name in Terdut, or of a source's Secret. Team is the team's name there, and teamRef the TerdutTeam that leads there.
	called, team, teamRef     string
	orphans, suspends, pauses bool
	revertsSwaps, helm        bool
	handCopy                  bool
}

func newManifest(kind string) manifest {
	return manifest{kind: kind, namespace: "a", name: "old", called: "it", team: "ops", teamRef: "ops"}
}

// teamObject adopts a team that was made by hand, and leaves its members alone.
func teamObject(team string) manifest {
	return manifest{kind: kindTeam, namespace: "a", name: team, called: team, orphans: true, version: -1}
}

func (m manifest) at(v version) manifest          { m.version = v; return m }
func (m manifest) inOtherNamespace() manifest     { m.namespace = "b"; return m }
func (m manifest) named(name string) manifest     { m.name = name; return m }
func (m manifest) calling(called string) manifest { m.called = called; return m }
func (m manifest) of(team string) manifest        { m.team, m.teamRef = team, team; return m }
func (m manifest) through(ref string) manifest    { m.teamRef = ref; return m }
func (m manifest) orphaning() manifest            { m.orphans = true; return m }
func (m manifest) suspended() manifest            { m.suspends = true; return m }
func (m manifest) paused() manifest               { m.pauses = true; return m }
func (m manifest) byHelm() manifest               { m.helm = true; return m }
func (m manifest) overHandMade() manifest         { m.revertsSwaps = true; return m }

// copiedByHand is what a person made in Terdut, and happens to agree with the manifest. Of a schedule, it is one day.
func (m manifest) copiedByHand() manifest { m.handCopy = true; return m }

// person and timeout are what differs from one version to another.
func (m manifest) person() string  { return []string{"bob", "cy", "dee"}[m.version] }
func (m manifest) timeout() string { return []string{"5m0s", "10m0s", "15m0s"}[m.version] }

// place is where a story runs. Several may share one cluster, so it is part of every name there.
type place struct {
	name  string
	today time.Time
}

func (p place) namespace(name string) string { return p.name + "-" + name }

func (p place) date(fromToday int) string {
	return p.today.AddDate(0, 0, fromToday).Format(time.DateOnly)
}

func (m manifest) key(p place) memcluster.Key {
	if m.kind == kindUser {
		return memcluster.Key{Kind: m.kind, Name: p.name + "-" + m.name}
	}
	return memcluster.Key{Kind: m.kind, Namespace: p.namespace(m.namespace), Name: m.name}
}

func (m manifest) object(p place) *memcluster.Object {
	spec := fmt.Sprintf("deletionPolicy: %s, suspend: %t, ", map[bool]string{false: "Delete", true: "Orphan"}[m.orphans], m.suspends)
	switch namespace, name, shared := strings.Cut(m.teamRef, "/"); {
	case m.kind == kindUser, m.kind == kindTeam:
		spec += fmt.Sprintf("serverRef: {name: %s}, ", p.name)
	case shared:
		spec += fmt.Sprintf("teamRef: {namespace: %s, name: %s}, ", p.namespace(namespace), name)
	default:
		spec += fmt.Sprintf("teamRef: {name: %s}, ", m.teamRef)
	}
	pause := ""
	if m.pauses {
		pause = fmt.Sprintf(", pauseUntil: '%sT00:00:00Z'", p.date(2))
	}
	switch m.kind {
	case kindUser:
		spec += fmt.Sprintf("username: %s, email: it@example.com, ntfyTopic: %s", m.called, m.person())
	case kindTeam:
		spec += "allowedNamespaces: ['*'], name: " + m.called
		if m.version >= first {
			spec += fmt.Sprintf(", members: [{username: ada, role: Owner}, {username: %s}]", m.person())
		}
	case kindSwitch:
		spec += fmt.Sprintf("name: %s, matcher: alertname=Watchdog, timeout: %s%s", m.called, m.timeout(), pause)
	case kindRule:
		spec += fmt.Sprintf("levels: [{timeout: 5m, targets: [{type: User, username: %s}]}]", m.person())
	case kindSchedule:
		spec += fmt.Sprintf("users: [ada, %s], startDate: '%s', shiftDays: 1, horizonDays: 3, swapPolicy: %s",
			m.person(), p.date(0), map[bool]string{false: "Keep", true: "Revert"}[m.revertsSwaps])
	case kindSource:
		spec += fmt.Sprintf("secretName: %s, heartbeat: {timeout: %s%s}", m.called, m.timeout(), pause)
	}
	key := m.key(p)
	obj := object(m.kind, key.Namespace, key.Name, spec)
	annotations := map[string]string{"manifest": fmt.Sprint(m)}
	if m.helm {
		annotations["meta.helm.sh/release-name"] = "on-call"
	}
	obj.SetAnnotations(annotations)
	return obj
}

// facts is the model: what Terdut holds when it agrees with the manifest.
func (m manifest) facts(p place) facts {
	timeout := func() string { return cmp.Or(map[bool]string{true: "paused"}[m.pauses], m.timeout()) }
	switch m.kind {
	case kindUser:
		return facts{{"", "user", m.called}: "topic " + m.person()}
	case kindTeam:
		all := facts{{"", "team", m.called}: "exists"}
		if m.version >= first {
			all[thing{m.called, "member", m.person()}] = "member"
		}
		if m.version == first || m.version == second {
			all[thing{m.called, "member", "ada"}] = "owner"
		}
		return all
	case kindSwitch:
		return facts{{m.team, "switch", m.called}: timeout()}
	case kindRule:
		return facts{{m.team, "ladder", ""}: m.person()}
	case kindSchedule:
		if m.version == handMade || m.handCopy {
			return facts{day(m.team, 1): m.person()}
		}
		return facts{day(m.team, 0): "ada", day(m.team, 1): m.person(), day(m.team, 2): "ada"}
	default:
		name := p.namespace(m.namespace) + "/" + m.name
		return facts{{m.team, "webhook", name}: "exists", {m.team, "switch", name + "-heartbeat"}: timeout()}
	}
}

// makeByHand puts the hand-made version of the manifest's resource into Terdut.
func (m manifest) makeByHand(state *faketerdut.State, p place) {
	team, person := state.Team(m.team), state.User(m.person())
	switch m.kind {
	case kindUser:
		state.Users = append(state.Users, faketerdut.User{Username: m.called, NtfyTopic: m.person()})
	case kindTeam:
		state.Teams = append(state.Teams, faketerdut.Team{Name: m.called, Members: []faketerdut.Member{{UserID: person.ID, Role: "member"}}})
	case kindSwitch:
		seconds := int64(must(time.ParseDuration(m.timeout())).Seconds())
		team.Switches = append(team.Switches,
			faketerdut.Switch{Name: m.called, Matcher: "alertname=Watchdog", TimeoutSeconds: seconds, Severity: "critical"})
	case kindRule:
		team.Escalation.Levels = []faketerdut.Level{{TimeoutSeconds: 300, Targets: []faketerdut.Target{{Kind: "user", UserID: person.ID}}}}
	case kindSchedule:
		team.Schedule = append(team.Schedule, faketerdut.Shift{Date: p.date(1), UserID: person.ID})
	}
}

// furnish fills Terdut with what people made by hand, and no story may change.
func furnish(state *faketerdut.State, p place) {
	for i, username := range []string{"ada", "bob", "cy", "dee"} {
		state.Users = append(state.Users, faketerdut.User{ID: int64(i + 1), Username: username, NtfyTopic: username})
	}
	for _, team := range []string{"ops", "dev", untouchedTeam} {
		newManifest(kindTeam).calling(team).at(handMade).makeByHand(state, p)
		newManifest(kindSwitch).of(team).calling("by hand").at(handMade).makeByHand(state, p)
		state.Team(team).Switches[0].Matcher = "alertname=ByHand"
		state.Team(team).Integrations = []faketerdut.Integration{{Name: "by hand"}}
		state.Team(team).Schedule = []faketerdut.Shift{{Date: p.date(9), UserID: state.User("dee").ID}}
	}
	for _, kind := range []string{kindSwitch, kindRule, kindSchedule} {
		newManifest(kind).of(untouchedTeam).at(handMade).makeByHand(state, p)
	}
}
