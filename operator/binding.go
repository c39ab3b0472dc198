package operator

import (
	"context"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func (d *dependencies) addBindings() error {
	type T = *v1alpha1.TerdutServerBinding
	return register(d, bindingLifecycle{graph: d.graph}, controller.Kind[T]{
		Informer: d.informers.TerdutServerBindings().TypedInformer(), Client: namespaced[T](d.api.TerdutServerBindings),
		Describe: describeBinding, OnChange: d.onBindingChange, ReadyReason: v1alpha1.ReasonBound, NoFinalizer: true,
	})
}

func describeBinding(obj *v1alpha1.TerdutServerBinding) refs.Object {
	server := obj.Spec.ServerRef.Name
	return refs.Object{
		Status: &obj.Status, Server: server, IndexKeys: []refs.IndexKey{refs.ByBinding(obj.Namespace, server)}, ReadyAlias: v1alpha1.ConditionBound,
	}
}

func (d *dependencies) onBindingChange(change controller.Change[*v1alpha1.TerdutServerBinding]) {
	if !change.Edited {
		return
	}
	for _, binding := range []*v1alpha1.TerdutServerBinding{change.Before, change.After} {
		key := refs.ByBinding(binding.Namespace, binding.Spec.ServerRef.Name)
		d.graph.Enqueue(key)
		d.graph.EnqueueViaTeams(key)
	}
}

// bindingLifecycle only reports whether the server exists. Graph.Authorize reads what a binding allows.
type bindingLifecycle struct {
	graph *refs.Graph
}

func (l bindingLifecycle) Ensure(_ context.Context, req *controller.Request[*v1alpha1.TerdutServerBinding]) (converge.Result, error) {
	server := req.Object.Spec.ServerRef.Name
	if l.graph.Server(server) == nil {
		return converge.Result{}, refs.ServerNotFound(server)
	}
	return converge.Result{Summary: fmt.Sprintf("this namespace may use TerdutServer %q", server)}, nil
}

func (bindingLifecycle) Finalize(context.Context, *controller.Request[*v1alpha1.TerdutServerBinding]) error {
	return nil
}
