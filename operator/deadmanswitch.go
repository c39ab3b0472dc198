package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

func (d *dependencies) addSwitches() error {
	type T = *v1alpha1.TerdutDeadmanSwitch
	kind := switchKind{Service: deadman.Service{SourceIsLeaving: d.sourceIsLeaving}}
	return register(d, managed[T]{d, kind}, controller.Kind[T]{
		Informer: d.informers.TerdutDeadmanSwitches().TypedInformer(), Client: namespaced[T](d.api.TerdutDeadmanSwitches),
		Describe: describeSwitch, OnChange: d.onSwitchChange,
	})
}

type switchKind struct {
	deadman.Service
	kindDefaults[*v1alpha1.TerdutDeadmanSwitch]
}

func (switchKind) Migrate(obj *v1alpha1.TerdutDeadmanSwitch) { deadman.Migrate(obj) }

func (switchKind) OrphanWarning(obj *v1alpha1.TerdutDeadmanSwitch) string {
	return deadman.OrphanWarning(obj)
}

func (switchKind) ForgetTeam(obj *v1alpha1.TerdutDeadmanSwitch) {
	obj.Status.LastApplied, obj.Status.SwitchID = nil, 0
}

// Inherit passes on lastApplied, so that a running pause is not cut short.
func (switchKind) Inherit(to, from *v1alpha1.TerdutDeadmanSwitch, _ bool) {
	to.Status.LastApplied = from.Status.LastApplied
}

func describeSwitch(obj *v1alpha1.TerdutDeadmanSwitch) refs.Object {
	return refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Team: &obj.Spec.TeamRef, Claim: func(clusterName string) string { return deadman.Name(obj, clusterName) },
		Renames: true, HasActive: true,
		NoSuccessor: obj.Annotations[deadman.AnnotationKeyRevoked] != "", // Its source has waited for one already.
	}
}
