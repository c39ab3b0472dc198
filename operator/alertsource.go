package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/childstore"
	"github.com/terdut-operator/terdut-operator/operator/controller"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

const kindAlertSource = "TerdutAlertSource"

func (d *dependencies) addAlertSources() error {
	type T = *v1alpha1.TerdutAlertSource
	stores, err := childstore.New(d.children)
	if err != nil {
		return err
	}
	kind := sourceKind{Service: alertsource.New(stores), graph: d.graph, api: d.api.RESTClient()}
	kind.Borrowers, kind.LenderInOtherTeam = d.borrowers, d.lenderInOtherTeam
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
	if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
		o.BorrowsSecret = ref.Name
	}
	o.MakesSecret = alertsource.SecretName(obj)
	for _, key := range alertsource.ChildKeys(obj) {
		o.IndexKeys = append(o.IndexKeys, refs.ByChild(key))
	}
	return o
}

// onAlertSourceChange enqueues the teams that gain or lose an integration, the sources that borrow this one's Secret,
// and a source that is being deleted and waits for another to take over its Secret.
func (d *dependencies) onAlertSourceChange(change controller.Change[*v1alpha1.TerdutAlertSource]) {
	source := change.After
	was, is := describeAlertSource(change.Before), describeAlertSource(source)
	if change.Gone || !slices.Equal(was.Places(), is.Places()) {
		d.enqueueTeamsOf(was)
		d.enqueueTeamsOf(is)
		d.graph.Enqueue(refs.ByBorrowedSecret(source.Namespace, is.MakesSecret))
	}
	if source.DeletionTimestamp != nil {
		return
	}
	for _, other := range withSameSecret(d.graph, source) {
		if other.Deleting() {
			d.graph.EnqueueAfter(kindAlertSource, other.Key(), 0)
		}
	}
}

// withSameSecret gives the sources that generate the same Secret as this one or, if it borrows one, that borrow it too.
// The source itself is among them.
func withSameSecret(graph *refs.Graph, obj *v1alpha1.TerdutAlertSource) []refs.Object {
	if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
		return graph.ByIndex(kindAlertSource, refs.ByBorrowedSecret(obj.Namespace, ref.Name))
	}
	return makersOf(graph, obj.Namespace, alertsource.SecretName(obj))
}

// makersOf gives the sources that want to generate a Secret.
func makersOf(graph *refs.Graph, namespace, secret string) []refs.Object {
	sources := graph.ByIndex(kindAlertSource, refs.ByChild(namespace+"/"+secret))
	return slices.DeleteFunc(sources, func(source refs.Object) bool { return source.MakesSecret != secret })
}

// lenderInOtherTeam goes by the lender's teamRef and not by its record, so that two sources can move together.
func (d *dependencies) lenderInOtherTeam(target converge.Target, namespace, secret string) (name string) {
	for _, lender := range makersOf(d.graph, namespace, secret) {
		switch to := d.graph.Resolve(lender); {
		case to.Server == nil, to.TeamIdentity().ID == 0:
		case to.TeamIdentity().ID == target.Team.ID && d.graph.SameServer(to.Server.Name, target.Server):
			return ""
		default:
			name = max(name, lender.String())
		}
	}
	return name
}

func (d *dependencies) borrowers(namespace, secret string) (names []string) {
	for _, source := range d.graph.ByIndex(kindAlertSource, refs.ByBorrowedSecret(namespace, secret)) {
		names = append(names, source.String())
	}
	slices.Sort(names)
	return names
}

// sourceIsLeaving says whether a source that has moved to another team still has a working key in this one.
func (d *dependencies) sourceIsLeaving(target converge.Target) bool {
	inTeam := func(place v1alpha1.Remote) bool { return d.graph.InTeam(place, target.Server, target.Team) }
	return slices.ContainsFunc(d.graph.ByIndex(kindAlertSource, refs.ByRemoteTeam(target.Team.ID)), func(source refs.Object) bool {
		wanted := d.graph.Resolve(source).TeamIdentity().ID
		return wanted != 0 && wanted != target.Team.ID && slices.ContainsFunc(source.Places(), inTeam)
	})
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
	replacement := k.replacementOf(obj)
	if replacement == nil {
		return k.Prune(ctx, scope, obj, keyRevoked)
	}
	err := k.Transfer(ctx, obj, replacement)
	if errors.Is(err, child.ErrNoRight) {
		return k.OrphanChildren(ctx, obj) // The replacement lacks the same right, so only these can carry the alerts.
	}
	return err
}

func (k sourceKind) ChildrenWereKept(ctx context.Context, obj *v1alpha1.TerdutAlertSource) (bool, error) {
	return k.ChildrenWereOrphaned(ctx, obj)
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

func (k sourceKind) Replacement(obj *v1alpha1.TerdutAlertSource) string {
	if replacement := k.replacementOf(obj); replacement != nil {
		return cache.MetaObjectToName(replacement).String()
	}
	return ""
}

// replacementOf finds the source on the same server that takes over a deleted source's Secret, or gives nil. A source
// that generates the same Secret always counts, even while its teamRef leads nowhere. Borrowing the same Secret is not
// enough, since unrelated sources may share one. A borrower counts only if it is not Ready yet, and is no older than
// the deleted source.
func (k sourceKind) replacementOf(obj *v1alpha1.TerdutAlertSource) *v1alpha1.TerdutAlertSource {
	places := describeAlertSource(obj).Places()
	for _, other := range withSameSecret(k.graph, obj) {
		server := k.graph.Resolve(other).Server
		if other.Deleting() || len(places) == 0 || server != nil && !k.graph.SameServer(server.Name, places[0].Server) {
			continue
		}
		source := other.Object.(*v1alpha1.TerdutAlertSource)
		isNew := !source.CreationTimestamp.Before(&obj.CreationTimestamp) && other.Ready().Status != metav1.ConditionTrue
		if other.MakesSecret != "" || isNew {
			return source
		}
	}
	return nil
}
