package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/terdut-operator/terdut-operator/operator/childstore"

	"github.com/terdut-operator/terdut-operator/service/deadman"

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
	stores, err := childstore.New(d.children)
	if err != nil {
		return err
	}
	kind := sourceKind{Service: alertsource.New(stores), graph: d.graph, api: d.api.RESTClient()}
	return register(d, managed[T]{d, kind}, controller.Kind[T]{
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

type sourceKind struct {
	*alertsource.Service
	kindDefaults[*v1alpha1.TerdutAlertSource]
	graph *refs.Graph
	api   rest.Interface
}

func (sourceKind) ExtendRecord(obj *v1alpha1.TerdutAlertSource, record *v1alpha1.Record) {
	alertsource.ExtendRecord(obj, record)
}

func (sourceKind) ForgetTeam(obj *v1alpha1.TerdutAlertSource) { obj.Status.LastApplied = nil }

// GracePeriod keeps an old key working until Alertmanager has picked up the new one.
func (sourceKind) GracePeriod() time.Duration { return deadman.ReloadTime }

func (k sourceKind) DeleteChildren(ctx context.Context, scope converge.Scope, obj *v1alpha1.TerdutAlertSource, keyRevoked bool) error {
	return k.Prune(ctx, scope, obj, keyRevoked)
}

// OrphanChildren takes the owner references off the children. If the operator has lost its right to them, it has the
// garbage collector do that, by deleting the source a second time with the policy Orphan.
func (k sourceKind) OrphanChildren(ctx context.Context, obj *v1alpha1.TerdutAlertSource) error {
	err := k.Orphan(ctx, obj)
	if !errors.Is(err, child.ErrNoRight) {
		return err
	}
	options := metav1.NewRVDeletionPrecondition(obj.ResourceVersion)
	options.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	var marked v1alpha1.TerdutAlertSource
	err = k.api.Delete().Namespace(obj.Namespace).Resource("terdutalertsources").Name(obj.Name).Body(options).Do(ctx).Into(&marked)
	switch {
	case err == nil:
		obj.Finalizers, obj.ResourceVersion = marked.Finalizers, marked.ResourceVersion // Ours is removed from these next.
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return converge.ErrRetry
	}
	return err
}

func (sourceKind) HasChildren(obj *v1alpha1.TerdutAlertSource) bool {
	return obj.Status.SecretName != ""
}

// Replacement finds a source of the same server that wants this one's Secret.
func (k sourceKind) Replacement(deleted refs.Object) string {
	obj := deleted.Object.(*v1alpha1.TerdutAlertSource)
	name := obj.Status.SecretName
	for _, other := range k.graph.ByIndex(kindAlertSource, refs.ByChild(obj.Namespace+"/"+name)) {
		to, err := k.graph.Authorize(other)
		wantsSecret := alertsource.SecretName(other.Object.(*v1alpha1.TerdutAlertSource)) == name
		if err == nil && wantsSecret && !other.Deleting() && obj.Status.Remote != nil && k.graph.SameServer(to.Server.Name, obj.Status.Remote.Server) {
			return other.Key()
		}
	}
	return ""
}
