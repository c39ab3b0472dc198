package operator

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/user"
)

func (d *dependencies) addUsers() error {
	type T = *v1alpha1.TerdutUser
	return register(d, managed[T]{d, userKind{Service: user.Service{Secret: d.secrets.value}}}, controller.Kind[T]{
		Informer: d.informers.TerdutUsers().TypedInformer(), Client: clusterScoped[T](d.api.TerdutUsers()),
		Describe: describeUser, OnChange: d.onUserChange,
	})
}

// onUserChange tells the other TerdutServers with the same endpoint that a user may have changed in Terdut. Each has a
// list of users of its own, and would otherwise see the change only at its next drift check.
func (d *dependencies) onUserChange(change controller.Change[*v1alpha1.TerdutUser]) {
	if !change.Gone && equality.Semantic.DeepEqual(change.Before.Status.Conditions, change.After.Status.Conditions) {
		return
	}
	own, shared := change.After.Spec.ServerRef.Name, false
	for _, server := range d.graph.All(refs.KindServer) {
		if name := server.GetName(); name != own && d.graph.SameServer(name, own) {
			d.pool.InvalidateUsers(name)
			shared = true
		}
	}
	if shared {
		d.graph.Enqueue(refs.ByUser(user.Name(change.After)))
	}
}

type userKind struct {
	user.Service
	kindDefaults[*v1alpha1.TerdutUser]
}

func describeUser(obj *v1alpha1.TerdutUser) refs.Object {
	o := refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Server: obj.Spec.ServerRef.Name, Claim: func(string) string { return user.Name(obj) }, Mentions: []string{user.Name(obj)},
	}
	if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
		o.Secret = ref.Name
	}
	return o
}
