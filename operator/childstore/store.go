// Package childstore reads and writes generated objects in Kubernetes, for service/child. It does not use server-side
// apply, which would merge into someone else's object of the same name.
package childstore

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// Cluster is where children live.
type Cluster struct {
	Config *rest.Config
	HTTP   *http.Client
	// NewWatchContext gives a context for one watch, which ends with the operator at the latest.
	NewWatchContext func() (context.Context, context.CancelFunc)
	// Role is the ClusterRole to suggest for a namespace in which the operator has no rights.
	Role string
	// Changed is called with the Key of the parent whose child has changed. When a child is deleted, it is also called
	// with the child's namespace/name, since another parent may be waiting for that name.
	Changed func(key string)
	// ReplaceInformer gives the informer to use in place of one that has not been started.
	ReplaceInformer func(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer
}

// New makes a store for each kind of child. It sends no request.
func New(cluster Cluster) (stores child.Stores, err error) {
	const (
		installOurs       = "install the operator's CRDs"
		installMonitoring = "install prometheus-operator or its CRDs, or remove spec.route and spec.heartbeat"
	)
	var errs [5]error
	stores.Secrets, errs[0] = newStore(cluster, corev1.SchemeGroupVersion.WithResource("secrets"),
		&corev1.Secret{}, &corev1.SecretList{}, "")
	stores.Switches, errs[1] = newStore(cluster, v1alpha1.SchemeGroupVersion.WithResource("terdutdeadmanswitches"),
		&v1alpha1.TerdutDeadmanSwitch{}, &v1alpha1.TerdutDeadmanSwitchList{}, installOurs)
	stores.Routes, errs[2] = newStore(cluster, monitoringv1alpha1.SchemeGroupVersion.WithResource("alertmanagerconfigs"),
		&monitoringv1alpha1.AlertmanagerConfig{}, &monitoringv1alpha1.AlertmanagerConfigList{}, installMonitoring)
	stores.Rules, errs[3] = newStore(cluster, monitoringv1.SchemeGroupVersion.WithResource("prometheusrules"),
		&monitoringv1.PrometheusRule{}, &monitoringv1.PrometheusRuleList{}, installMonitoring)
	stores.Sources, errs[4] = newStore(cluster, v1alpha1.SchemeGroupVersion.WithResource("terdutalertsources"),
		&v1alpha1.TerdutAlertSource{}, &v1alpha1.TerdutAlertSourceList{}, installOurs)
	return stores, cmp.Or(errs[:]...)
}

// store is the child.Store of one kind.
type store[T child.Object[T]] struct {
	cluster  Cluster
	resource schema.GroupVersionResource
	kind     string
	empty    T
	// install says how to get the kind's CRD.
	install string

	rest   rest.Interface
	params runtime.ParameterCodec
	whoAmI authentication.SelfSubjectReviewsGetter
	canI   authorization.SelfSubjectAccessReviewsGetter
	// lacksCRD is what the last search for children found.
	lacksCRD atomic.Bool

	mu sync.Mutex
	// informers has one for all namespaces, under "", or else one for each namespace that has a parent.
	informers map[string]cache.TypedSharedIndexInformer[T]
	// written has the resource version of our last write to each child, by the parent's key and the child's name. The
	// version is "" if it is not known.
	written map[string]map[string]string
}

func newStore[T child.Object[T]](cluster Cluster, resource schema.GroupVersionResource, empty T, emptyList runtime.Object,
	install string,
) (*store[T], error) {
	version := resource.GroupVersion()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, empty, emptyList)
	metav1.AddToGroupVersion(scheme, version)

	config := rest.CopyConfig(cluster.Config)
	config.GroupVersion, config.APIPath = &version, "/apis"
	if version.Group == "" {
		config.APIPath = "/api"
	}
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientForConfigAndClient(config, cluster.HTTP)
	whoAmI, whoErr := authentication.NewForConfigAndClient(cluster.Config, cluster.HTTP)
	canI, canErr := authorization.NewForConfigAndClient(cluster.Config, cluster.HTTP)
	return &store[T]{
		cluster: cluster, resource: resource, kind: reflect.TypeFor[T]().Elem().Name(), empty: empty, install: install,
		rest: client, params: runtime.NewParameterCodec(scheme), whoAmI: whoAmI, canI: canI,
		informers: map[string]cache.TypedSharedIndexInformer[T]{}, written: map[string]map[string]string{},
	}, cmp.Or(err, whoErr, canErr)
}

func (s *store[T]) Save(ctx context.Context, parent child.Parent, obj T, dryRun []string) (stored T, err error) {
	const strict = metav1.FieldValidationStrict
	verb := "create"
	if obj.GetResourceVersion() == "" {
		stored, err = s.client(parent).Create(ctx, obj, metav1.CreateOptions{DryRun: dryRun, FieldValidation: strict})
	} else {
		verb = "update"
		stored, err = s.client(parent).Update(ctx, obj, metav1.UpdateOptions{DryRun: dryRun, FieldValidation: strict})
	}
	// A failed create needs no note, since a wanted child that the cache lacks is read live in any case.
	if dryRun == nil && (err == nil || verb == "update") {
		s.noteWrite(parent, obj.GetName(), stored.GetResourceVersion())
	}
	return stored, s.failure(ctx, verb, parent.GetNamespace(), err)
}

func (s *store[T]) Delete(ctx context.Context, parent child.Parent, obj T, dryRun []string) error {
	s.noteWrite(parent, obj.GetName(), "")
	options := metav1.DeleteOptions{DryRun: dryRun, Preconditions: metav1.NewUIDPreconditions(string(obj.GetUID()))}
	return s.failure(ctx, "delete", parent.GetNamespace(), s.client(parent).Delete(ctx, obj.GetName(), options))
}

func (s *store[T]) client(parent child.Parent) *gentype.Client[T] {
	return gentype.NewClient(s.resource.Resource, s.rest, s.params, parent.GetNamespace(), s.empty.DeepCopy)
}

func isNil[T comparable](obj T) bool {
	var none T
	return obj == none
}
