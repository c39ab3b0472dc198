package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/user"
)

func (w *wiring) addUsers() error {
	type T = *v1alpha1.TerdutUser
	return register(w, managed[T]{
		wiring: w, service: user.Service{Secret: w.secrets.value},
	}, controller.Kind[T]{
		Informer: w.informers.TerdutUsers().TypedInformer(), Client: clusterScoped[T](w.api.TerdutUsers()),
		Describe: describeUser,
	})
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
