package operator

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

const kindAlertSource = "TerdutAlertSource"

func (d *dependencies) addAlertSources() error {
	type T = *v1alpha1.TerdutAlertSource
	sources, err := alertsource.New(d.children)
	if err != nil {
		return err
	}
	return register(d, managed[T]{
		dependencies: d, service: sources, generated: sourceGenerator{sources, d.graph, d.api.RESTClient()}, extend: alertsource.ExtendRecord,
		forget: func(obj T) { obj.Status.LastApplied = nil },
	}, controller.Kind[T]{
		Informer: d.informers.TerdutAlertSources().TypedInformer(), Client: namespaced[T](d.api.TerdutAlertSources),
		Describe: describeAlertSource, OnChange: d.onAlertSourceChange,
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

// onAlertSourceChange enqueues the teams that gain or lose an integration, and a source that is being deleted and waits
// for another to take over its Secret.
func (d *dependencies) onAlertSourceChange(change controller.Change[*v1alpha1.TerdutAlertSource]) {
	source := change.After
	was, is := describeAlertSource(change.Before), describeAlertSource(source)
	if change.Gone || !slices.Equal(was.Places(), is.Places()) {
		d.enqueueTeamsOf(was)
		d.enqueueTeamsOf(is)
	}
	if source.DeletionTimestamp != nil {
		return
	}
	for _, other := range d.graph.ByIndex(kindAlertSource, refs.ByChild(source.Namespace+"/"+alertsource.SecretName(source))) {
		if other.Deleting() {
			d.graph.EnqueueAfter(kindAlertSource, other.Key(), 0)
		}
	}
}

type sourceGenerator struct {
	*alertsource.Service
	graph *refs.Graph
	api   rest.Interface
}

// Orphan leaves the work to the garbage collector where the operator has lost its right to the generated objects. A
// second deletion is the only way to ask for that, since an object that is being deleted takes no new finalizer.
func (g sourceGenerator) Orphan(ctx context.Context, obj *v1alpha1.TerdutAlertSource) error {
	err := g.Service.Orphan(ctx, obj)
	if !errors.Is(err, child.ErrNoRight) {
		return err
	}
	options := metav1.NewRVDeletionPrecondition(obj.ResourceVersion)
	options.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	var marked v1alpha1.TerdutAlertSource
	err = g.api.Delete().Namespace(obj.Namespace).Resource("terdutalertsources").Name(obj.Name).Body(options).Do(ctx).Into(&marked)
	switch {
	case err == nil:
		obj.Finalizers, obj.ResourceVersion = marked.Finalizers, marked.ResourceVersion // Ours is removed from these next.
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return converge.ErrRetry
	}
	return err
}

func (sourceGenerator) HasGenerated(obj *v1alpha1.TerdutAlertSource) bool {
	return obj.Status.SecretName != ""
}

// Successor finds a source of the same server that wants this one's Secret.
func (g sourceGenerator) Successor(obj *v1alpha1.TerdutAlertSource) string {
	name := obj.Status.SecretName
	for _, other := range g.graph.ByIndex(kindAlertSource, refs.ByChild(obj.Namespace+"/"+name)) {
		to, err := g.graph.Authorize(other)
		wantsSecret := alertsource.SecretName(other.Object.(*v1alpha1.TerdutAlertSource)) == name
		if err == nil && wantsSecret && !other.Deleting() && obj.Status.Remote != nil && g.graph.SameServer(to.Server.Name, obj.Status.Remote.Server) {
			return other.Key()
		}
	}
	return ""
}
