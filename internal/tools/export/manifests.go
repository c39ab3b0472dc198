package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const defaultServer = "default"

func (e *exporter) serverRef() v1alpha1.ServerReference {
	return v1alpha1.ServerReference{Name: e.Server}
}

func (e *exporter) binding() string {
	return manifest("TerdutServerBinding", e.Namespace, e.Server, v1alpha1.TerdutServerBindingSpec{ServerRef: e.serverRef()})
}

// teamBinding gives a binding that allows only one team. It is named after the team, so that several teams can be
// exported into the same namespace one after another.
func (e *exporter) teamBinding(t team) string {
	spec := v1alpha1.TerdutServerBindingSpec{ServerRef: e.serverRef(), TeamNames: []v1alpha1.Name{v1alpha1.Name(t.Name)}}
	if t.byID {
		spec.TeamNames, spec.TeamIDs = nil, []int64{t.ID}
	}
	return manifest("TerdutServerBinding", e.Namespace, slug(e.Server)+"."+t.objectName, spec)
}

func (e *exporter) userManifests() string {
	// Users are cluster-scoped, so those of a second server need names of their own.
	prefix := ""
	if e.Server != defaultServer {
		prefix = slug(e.Server) + "."
	}
	users := slices.SortedFunc(maps.Values(e.users), func(a, b terdut.User) int { return cmp.Compare(a.ID, b.ID) })
	manifests := map[string]string{}
	for i, name := range objectNames(users, "user", func(u terdut.User) string { return u.Username }) {
		user := users[i]
		if !e.everything() && !e.mentioned[user.ID] {
			continue
		}
		spec := v1alpha1.TerdutUserSpec{
			ServerRef:      e.serverRef(),
			Username:       v1alpha1.Name(user.Username),
			Suspend:        !e.Active,
			DeletionPolicy: v1alpha1.DeletionPolicyOrphan,
		}
		if fitsEmail(user.Email) {
			spec.Email = user.Email
		} else {
			e.warn("user %s has no valid e-mail address, so its manifest could not create it again", quote(user.Username))
		}
		if user.NtfyTopic != "" && !terdut.IsTopic(user.NtfyTopic) {
			e.warn("user %s has a topic that ntfy refuses, so cannot be paged", quote(user.Username))
		}
		manifests[name] = manifest("TerdutUser", "", prefix+name, spec)
	}
	return sortedText(manifests)
}

func (e *exporter) team(t team) string {
	spec := v1alpha1.TerdutTeamSpec{ServerRef: e.serverRef(), Suspend: !e.Active, DeletionPolicy: v1alpha1.DeletionPolicyOrphan}
	if t.byID {
		spec.TeamID = t.ID
	} else {
		spec.Name, spec.Members = v1alpha1.Name(t.Name), e.members(t)
	}
	text := manifest("TerdutTeam", e.Namespace, t.objectName, spec) + e.rule(t) + e.switches(t)
	if !e.everything() {
		text = e.teamBinding(t) + text
	}
	return text
}

// members gives the members that a manifest can name. Leaving out the others is safe, since the operator removes only
// members that the spec once listed.
func (e *exporter) members(t team) []v1alpha1.Member {
	roles := map[terdut.Role]v1alpha1.Role{terdut.RoleOwner: v1alpha1.RoleOwner, terdut.RoleMember: v1alpha1.RoleMember}
	slices.SortFunc(t.holds.Members.Value, func(a, b terdut.Member) int { return cmp.Compare(a.UserID, b.UserID) })
	var members []v1alpha1.Member
	for _, member := range t.holds.Members.Value {
		username, err := e.username(member.UserID)
		switch {
		case err != nil:
			e.warn("%s: a member is left out: %v", t, err)
		case roles[member.Role] == "":
			e.warn("%s: member %s is left out: the role %s is unknown", t, quote(string(username)), quote(string(member.Role)))
		case len(members) == maxMembers:
			e.warn("%s: members beyond the first %d are left out", t, maxMembers)
		default:
			e.mentioned[member.UserID] = true
			members = append(members, v1alpha1.Member{Username: username, Role: roles[member.Role]})
		}
	}
	slices.SortFunc(members, func(a, b v1alpha1.Member) int { return cmp.Compare(a.Username, b.Username) })
	return members
}

func (e *exporter) username(id int64) (v1alpha1.Name, error) {
	user, ok := e.users[id]
	if !ok {
		return "", fmt.Errorf("user %d is not listed, or has a name that a manifest cannot hold", id)
	}
	return v1alpha1.Name(user.Username), nil
}

func (e *exporter) switches(t team) string {
	// Of several switches with one name, the operator adopts the one with the lowest id.
	slices.SortFunc(t.holds.Switches.Value, func(a, b terdut.Switch) int { return cmp.Compare(a.ID, b.ID) })
	taken := nameSet{}
	var specs []v1alpha1.TerdutDeadmanSwitchSpec
	for _, sw := range t.holds.Switches.Value {
		timeout, badTimeout := duration(sw.TimeoutSeconds)
		err := cmp.Or(taken.claim(sw.Name, sw.ID), fitText("matcher", sw.Matcher, maxMatcher), fitSeverity(sw.Severity), badTimeout)
		if err != nil {
			e.warn("%s: switch %s (id %d) is left out: %v", t, quote(sw.Name), sw.ID, err)
			continue
		}
		specs = append(specs, v1alpha1.TerdutDeadmanSwitchSpec{
			TeamRef:        v1alpha1.TeamReference{Name: t.objectName},
			Name:           v1alpha1.Name(sw.Name),
			Matcher:        sw.Matcher,
			Timeout:        timeout,
			Severity:       sw.Severity,
			Suspend:        !e.Active,
			DeletionPolicy: v1alpha1.DeletionPolicyOrphan,
		})
	}

	manifests := map[string]string{}
	for i, name := range objectNames(specs, "switch", func(s v1alpha1.TerdutDeadmanSwitchSpec) string { return string(s.Name) }) {
		// Neither name has a dot in it, so the switches of two teams cannot get the same object name.
		manifests[name] = manifest("TerdutDeadmanSwitch", e.Namespace, t.objectName+"."+name, specs[i])
	}
	return sortedText(manifests)
}

// rule gives the manifest for a team's ladder. If any part of the ladder cannot be exported, it gives no manifest,
// since the operator would replace the whole ladder with the incomplete one.
func (e *exporter) rule(t team) string {
	ladder := t.holds.Ladder.Value
	if len(ladder.Levels) == 0 && ladder.FallbackTopic == "" {
		return ""
	}
	err := fitLadder(ladder)
	levels := make([]v1alpha1.Level, len(ladder.Levels))
	for i := 0; i < len(levels) && err == nil; i++ {
		if levels[i], err = e.level(ladder.Levels[i]); err != nil {
			err = fmt.Errorf("level %d: %w", i+1, err)
		}
	}
	if err != nil {
		e.warn("%s: its escalation rule is left out: %v", t, err)
		return ""
	}

	for _, level := range ladder.Levels {
		for _, target := range level.Targets {
			e.mentioned[target.UserID] = true
		}
	}
	if ladder.FallbackTopic != "" {
		e.warn("%s: its escalation rule shows the fallback topic, so mind who can read the manifest", t)
	}
	return manifest("TerdutEscalationRule", e.Namespace, t.objectName, v1alpha1.TerdutEscalationRuleSpec{
		TeamRef:        v1alpha1.TeamReference{Name: t.objectName},
		Levels:         levels,
		RepeatCount:    ladder.RepeatCount,
		FallbackTopic:  ladder.FallbackTopic,
		Suspend:        !e.Active,
		DeletionPolicy: v1alpha1.DeletionPolicyOrphan,
	})
}

func (e *exporter) level(remote terdut.Level) (v1alpha1.Level, error) {
	timeout, err := duration(remote.TimeoutSeconds)
	err = cmp.Or(err, fitCount("targets", int64(len(remote.Targets)), 1, maxTargets))
	if err != nil {
		return v1alpha1.Level{}, err
	}
	level := v1alpha1.Level{Timeout: timeout}
	for _, target := range remote.Targets {
		switch target.Kind {
		case terdut.TargetOnCall:
			level.Targets = append(level.Targets, v1alpha1.Target{Type: v1alpha1.TargetOnCall})
		case terdut.TargetUser:
			username, err := e.username(target.UserID)
			if err != nil {
				return v1alpha1.Level{}, err
			}
			level.Targets = append(level.Targets, v1alpha1.Target{Type: v1alpha1.TargetUser, Username: username})
		default:
			return v1alpha1.Level{}, fmt.Errorf("the kind of target %s is unknown", quote(string(target.Kind)))
		}
	}
	// A level pages its targets all at once, so their order means nothing.
	slices.SortFunc(level.Targets, func(a, b v1alpha1.Target) int { return strings.Compare(string(a.Username), string(b.Username)) })
	return level, nil
}
