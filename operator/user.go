package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/user"
)

func (d *dependencies) addUsers() error {
	type T = *v1alpha1.TerdutUser
	return register(d, managed[T]{d, userKind{Service: user.Service{Secret: d.secrets.value}}}, controller.Kind[T]{
		Informer: d.informers.TerdutUsers().TypedInformer(), Client: clusterScoped[T](d.api.TerdutUsers()),
		Describe: describeUser,
	})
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
