package operator

import (
	"context"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func (d *dependencies) addServers() error {
	type T = *v1alpha1.TerdutServer
	return register(d, serverLifecycle{d}, controller.Kind[T]{
		Informer: d.informers.TerdutServers().TypedInformer(), Client: clusterScoped[T](d.api.TerdutServers()),
		Describe: describeServer, OnChange: d.onServerChange, ReadyReason: v1alpha1.ReasonConnected,
	})
}

func describeServer(obj *v1alpha1.TerdutServer) refs.Object {
	o := refs.Object{Status: &obj.Status, Server: obj.Name, Secret: obj.Spec.APIKeySecretRef.Name}
	for _, ref := range []*v1alpha1.SecretReference{obj.Spec.CertSecretRef, obj.Spec.HeadersSecretRef} {
		if ref != nil {
			o.IndexKeys = append(o.IndexKeys, refs.BySecret(ref.Name))
		}
	}
	return o
}

func (d *dependencies) onServerChange(change controller.Change[*v1alpha1.TerdutServer]) {
	if change.Gone {
		d.pool.Drop(change.After.Name)
		d.requests.forget(change.After.Name)
	}
	if change.Edited {
		d.graph.EnqueueServerDependents(change.After.Name)
	}
}

// serverLifecycle probes a server, which keeps its connection in the pool up to date.
type serverLifecycle struct{ *dependencies }

func (l serverLifecycle) Ensure(ctx context.Context, req *controller.Request[*v1alpha1.TerdutServer]) (converge.Result, error) {
	driftCheck, _ := req.JoinDriftCheck(req.Object.Name, 0)
	result, changed, err := l.pool.Probe(ctx, req.Object, driftCheck)
	if changed {
		l.graph.EnqueueServerDependents(req.Object.Name)
	}
	return result, err
}

// Finalize waits for the objects that will need the server for their own deletion.
func (l serverLifecycle) Finalize(ctx context.Context, req *controller.Request[*v1alpha1.TerdutServer]) error {
	inUse := l.graph.InUse(req.Refs(), fmt.Sprintf("To keep the server, release this object with `kubectl patch terdutserver %s "+
		`--type=merge -p '{"metadata":{"finalizers":null}}'`+"`, and apply it again", req.Object.Name))
	if inUse == nil {
		return nil
	}
	// If the API server cannot say whether the CRD is being deleted, the server is InUse all the same.
	if collateral, _ := l.collateralCause(ctx, req.Refs()); collateral != "" {
		return nil
	}
	return inUse
}
