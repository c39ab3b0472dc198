package operator

import (
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/people"
	"github.com/terdut-operator/terdut-operator/service/team"
)

func (d *dependencies) addTeams() error {
	type T = *v1alpha1.TerdutTeam
	kind := teamKind{Service: team.Service{Availability: d.availability}}
	return register(d, teamLifecycle{managed[T]{d, kind}}, controller.Kind[T]{
		Informer: d.informers.TerdutTeams().TypedInformer(), Client: namespaced[T](d.api.TerdutTeams),
		Describe: describeTeam, OnChange: d.onTeamChange,
	})
}

type teamKind struct {
	team.Service
	kindDefaults[*v1alpha1.TerdutTeam]
}

// Inherit passes on which members were added, since that is the right to remove them.
func (teamKind) Inherit(to, from *v1alpha1.TerdutTeam, orphaned bool) {
	if !orphaned {
		to.Status.LastApplied = from.Status.LastApplied
	}
}

func describeTeam(obj *v1alpha1.TerdutTeam) refs.Object {
	o := refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Server: obj.Spec.ServerRef.Name, OwnTeamID: obj.Status.TeamID, Grant: &refs.Grant{TeamID: obj.Spec.TeamID}, HasActive: true,
		Mentions: []string{obj.Status.OnCall}, IndexKeys: []refs.IndexKey{byServerWideOnCall},
	}
	if obj.Spec.TeamID != 0 {
		o.Policy = v1alpha1.DeletionPolicyOrphan // An object that only refers to a team never deletes it.
		o.IndexKeys = append(o.IndexKeys, refs.ByID(obj.Spec.TeamID))
		return o
	}
	o.Claim, o.Renames = func(string) string { return team.Name(obj) }, true
	o.Grant.TeamNames = []string{team.Name(obj)}
	if remote := obj.Status.Remote; remote != nil {
		o.Grant.TeamNames = append(o.Grant.TeamNames, remote.Name) // For a rename, a binding must allow the old name too.
	}
	o.Users = people.Usernames(team.Mentions(obj.Spec))
	if applied := obj.Status.LastApplied; applied != nil {
		for _, member := range applied.Members {
			o.Users = append(o.Users, member.Username)
		}
	}
	return o
}

// onTeamChange enqueues the team's objects when its spec or its identity in Terdut changes.
func (d *dependencies) onTeamChange(change controller.Change[*v1alpha1.TerdutTeam]) {
	before, after := change.Before.Status, change.After.Status
	if change.Edited || !ptr.Equal(before.Remote, after.Remote) || before.TeamID != after.TeamID {
		d.graph.Enqueue(refs.ByTeam(cache.MetaObjectToName(change.After).String()))
	}
}
