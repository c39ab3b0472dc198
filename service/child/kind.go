// Package child keeps the Kubernetes objects that a parent generates. It finds them by their
// labels, writes only on a difference, and never touches an object that is not the parent's. It does not use
// server-side apply, which would merge into someone else's object of the same name, and leave fields that others added.
package child

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Object is a pointer to a Kubernetes type.
type Object[T any] interface {
	comparable
	metav1.Object
	runtime.Object
	DeepCopy() T
}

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
	// Wrap, if set, may replace an informer before it is started.
	Wrap func(example runtime.Object, informer cache.SharedIndexInformer) cache.SharedIndexInformer
}

// Type describes a kind of child.
type Type[T Object[T]] struct {
	Resource schema.GroupVersionResource
	Kind     string
	// Empty and EmptyList are a zero object and a zero list.
	Empty     T
	EmptyList runtime.Object
	// SetContent copies all that the parent decides, other than metadata.
	SetContent func(to, from T)
	// Install says how to get a CRD that may be absent.
	Install string
}

// Kind is a kind of child in a cluster.
type Kind[T Object[T]] struct {
	Type[T]
	cluster Cluster
	rest    rest.Interface
	params  runtime.ParameterCodec
	whoAmI  authentication.SelfSubjectReviewsGetter
	canI    authorization.SelfSubjectAccessReviewsGetter
	// lacksCRD is what the last look for children found.
	lacksCRD atomic.Bool

	mu sync.Mutex
	// informers has one for all namespaces, under "", or else one for each namespace that has a parent.
	informers map[string]cache.TypedSharedIndexInformer[T]
	// written has, for each parent key, the resource version of our last write to each child. That is "" if
	// it is not known.
	written map[string]map[string]string
}

// NewKind makes the client for a kind of child. It sends no request.
func NewKind[T Object[T]](cluster Cluster, t Type[T]) (*Kind[T], error) {
	version := t.Resource.GroupVersion()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, t.Empty, t.EmptyList)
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
	return &Kind[T]{
		Type: t, cluster: cluster, rest: client, params: runtime.NewParameterCodec(scheme), whoAmI: whoAmI, canI: canI,
		informers: map[string]cache.TypedSharedIndexInformer[T]{}, written: map[string]map[string]string{},
	}, cmp.Or(err, whoErr, canErr)
}

func (k *Kind[T]) client(parent Parent) *gentype.Client[T] {
	return gentype.NewClient(k.Resource.Resource, k.rest, k.params, parent.GetNamespace(), k.Empty.DeepCopy)
}

func isNil[T comparable](obj T) bool {
	var none T
	return obj == none
}
