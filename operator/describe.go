package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/deadman"
	"github.com/terdut-operator/terdut-operator/service/team"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// onePerTeam is the claim of a kind that has no name in Terdut.
func onePerTeam(string) string { return "" }

func describeServer(obj *v1alpha1.TerdutServer) outline {
	return outline{status: &obj.Status, server: obj.Name, secret: obj.Spec.APIKeySecretRef.Name}
}

func describeBinding(obj *v1alpha1.TerdutServerBinding) outline {
	server := obj.Spec.ServerRef.Name
	return outline{status: &obj.Status, server: server, more: []topic{bindingTopic(obj.Namespace, server)}, readyAlias: v1alpha1.ConditionBound}
}

func describeTeam(obj *v1alpha1.TerdutTeam) outline {
	o := outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		server: obj.Spec.ServerRef.Name, ownTeamID: obj.Status.TeamID, grant: &grant{teamID: obj.Spec.TeamID}, hasActivity: true,
	}
	if obj.Spec.TeamID != 0 {
		o.policy = v1alpha1.DeletionPolicyOrphan // A team that is only referred to is nobody's to delete.
		return o
	}
	o.claim, o.renames = func(string) string { return team.Name(obj) }, true
	o.grant.teamNames = []string{team.Name(obj)}
	if remote := obj.Status.Remote; remote != nil {
		o.grant.teamNames = append(o.grant.teamNames, remote.Name) // A rename needs both names.
	}
	for _, member := range obj.Spec.Members {
		o.people = append(o.people, member.Username.String())
	}
	if applied := obj.Status.LastApplied; applied != nil {
		for _, member := range applied.Members {
			o.people = append(o.people, member.Username)
		}
	}
	return o
}

func describeUser(obj *v1alpha1.TerdutUser) outline {
	o := outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		server: obj.Spec.ServerRef.Name, claim: func(string) string { return user.Name(obj) }, bystanders: []string{user.Name(obj)},
	}
	if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
		o.secret = ref.Name
	}
	return o
}

func describeSwitch(obj *v1alpha1.TerdutDeadmanSwitch) outline {
	return outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		team: &obj.Spec.TeamRef, claim: func(clusterName string) string { return deadman.Name(obj, clusterName) }, renames: true,
	}
}

func describeRule(obj *v1alpha1.TerdutEscalationRule) outline {
	o := outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		team: &obj.Spec.TeamRef, claim: onePerTeam, more: []topic{onCallTopic(teamKey(obj, obj.Spec.TeamRef))}, hasActivity: true,
	}
	for _, level := range obj.Spec.Levels {
		for _, target := range level.Targets {
			if target.Type == v1alpha1.TargetUser {
				o.people = append(o.people, target.Username.String())
			}
		}
	}
	if applied := obj.Status.LastApplied; applied != nil {
		o.people = append(o.people, applied.Usernames...)
	}
	return o
}

func describeSchedule(obj *v1alpha1.TerdutSchedule) outline {
	o := outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		team: obj.Spec.TeamRef, claim: onePerTeam, bystanders: []string{obj.Status.OnCall}, hasActivity: true,
	}
	if o.team == nil && obj.Spec.ServerRef != nil {
		o.server, o.grant = obj.Spec.ServerRef.Name, &grant{}
	}
	for _, username := range obj.Spec.Users {
		o.people = append(o.people, username.String())
	}
	// An override that is over must not hold up its user's deletion, so only applied days count.
	for _, override := range obj.Spec.Overrides {
		o.bystanders = append(o.bystanders, override.Username.String())
	}
	for _, kept := range obj.Status.KeptDays {
		o.bystanders = append(o.bystanders, kept.Username)
	}
	if applied := obj.Status.LastApplied; applied != nil {
		o.people = append(o.people, applied.Users...)
		for i, shift := range applied.Shifts {
			// Someone who has left may still be finishing today.
			if i > 0 || shift.From != shift.To {
				o.people = append(o.people, shift.Username)
			}
		}
	}
	return o
}

func describeSource(obj *v1alpha1.TerdutAlertSource) outline {
	o := outline{
		managed: &obj.Status.ManagedStatus, suspend: obj.Spec.Suspend, policy: obj.Spec.DeletionPolicy,
		team: &obj.Spec.TeamRef, hasActivity: obj.Spec.Heartbeat != nil,
	}
	for _, key := range alertsource.ChildKeys(obj) {
		o.more = append(o.more, childTopic(key))
	}
	return o
}
