package operator

import (
	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
)

func (w *wiring) addAlertSources() error {
	type T = *v1alpha1.TerdutAlertSource
	sources, err := alertsource.New(w.children)
	if err != nil {
		return err
	}
	return register(w, managed[T]{
		graph: w.graph, pool: w.pool, service: sources, orphan: sources.Orphan,
	}, controller.Kind[T]{
		Informer: w.informers.TerdutAlertSources().TypedInformer(), Client: namespaced[T](w.api.TerdutAlertSources),
		Describe: describeAlertSource,
	})
}

func describeAlertSource(obj *v1alpha1.TerdutAlertSource) refs.Object {
	o := refs.Object{
		Managed: &obj.Status.ManagedStatus, Suspend: obj.Spec.Suspend, Policy: obj.Spec.DeletionPolicy,
		Team: &obj.Spec.TeamRef, HasActive: obj.Spec.Heartbeat != nil,
	}
	for _, key := range alertsource.ChildKeys(obj) {
		o.IndexKeys = append(o.IndexKeys, refs.ByChild(key))
	}
	return o
}
