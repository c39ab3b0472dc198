package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

func (d *dependencies) addSwitches() error {
	type T = *v1alpha1.TerdutDeadmanSwitch
	return register(d, managed[T]{
		dependencies: d, service: deadman.Service{}, migrate: deadman.Migrate, orphanWarning: deadman.OrphanWarning,
		inherit: func(to, from T, _ bool) { to.Status.LastApplied = from.Status.LastApplied },
		forget:  func(obj T) { obj.Status.LastApplied, obj.Status.SwitchID = nil, 0 },
	}, controller.Kind[T]{
		Informer: d.informers.TerdutDeadmanSwitches().TypedInformer(), Client: namespaced[T](d.api.TerdutDeadmanSwitches),
		Describe: describeSwitch, OnChange: d.onSwitchChange,
	})
}

func describeSwitch(obj *v1alpha1.TerdutDeadmanSwitch) refs.Object {
	return refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Team: &obj.Spec.TeamRef, Claim: func(clusterName string) string { return deadman.Name(obj, clusterName) }, Renames: true, HasActive: true,
	}
}
