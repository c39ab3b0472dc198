// Package child keeps the Kubernetes objects that a parent generates. It finds them by their
// labels, writes only on a difference, and never touches an object that is not the parent's.
package child

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

const (
	parentIndex = "parent"
	syncTimeout = 10 * time.Second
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
	// Run runs a watch in the background for as long as the operator does.
	Run func(cache.SharedInformer)
	// Changed is called with the Key of the parent whose child has changed. When a child is deleted, it is also called
	// with the child's namespace/name, since another parent may be waiting for that name.
	Changed func(key string)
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

// Kind is a kind of child in a cluster. Its watch sees only labelled objects, and starts when a
// parent first asks, so a kind that is not in use costs nothing and its CRD may arrive late.
type Kind[T Object[T]] struct {
	Type[T]
	rest     rest.Interface
	params   runtime.ParameterCodec
	informer cache.TypedSharedIndexInformer[T]
	watch    func()
}

// NewKind makes the client and the informer for a kind of child. It sends no request.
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
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", t.Kind, err)
	}

	labelled := cache.NewFilteredListWatchFromClient(client, t.Resource.Resource, metav1.NamespaceAll, func(options *metav1.ListOptions) {
		options.LabelSelector = labelManaged + "=true"
	})
	k := &Kind[T]{
		Type: t, rest: client, params: runtime.NewParameterCodec(scheme),
		informer: cache.NewTypedSharedIndexInformer[T](cache.NewSharedIndexInformer(labelled, t.Empty, 0, cache.Indexers{})),
	}
	k.watch = sync.OnceFunc(func() { cluster.Run(k.informer) })

	changed := func(obj T) { cluster.Changed(parentKeyOf(obj)) }
	_, err = k.informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[T]{
		AddFunc:    changed,
		UpdateFunc: func(before, after T) { changed(before); changed(after) },
		DeleteFunc: func(deleted cache.DeletedObject[T]) {
			cluster.Changed(deleted.GetKey())
			if !isNil(deleted.OptionalObj) {
				changed(deleted.OptionalObj)
			}
		},
	})
	return k, errors.Join(err, k.informer.AddTypedIndexers(cache.TypedIndexers[T]{
		parentIndex: func(obj T) ([]string, error) { return []string{parentKeyOf(obj)}, nil },
	}))
}

// labelled gives the objects that carry the parent's labels. With live it reads from the API server, since the cache may
// not show our own last write yet.
func (k *Kind[T]) labelled(ctx context.Context, parent Parent, live bool) ([]T, error) {
	options := metav1.ListOptions{LabelSelector: parent.labels().String()}
	if !k.informer.HasSynced() {
		if _, err := k.list(ctx, parent, options); err != nil {
			return nil, err
		}
		k.watch()
		syncing, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		live = !cache.WaitForCacheSync(syncing.Done(), k.informer.HasSynced) || live
	}
	if live {
		return k.list(ctx, parent, options)
	}
	cached, err := k.informer.GetTypedIndexer().ByTypedIndex(parentIndex, parent.Key())
	return slices.DeleteFunc(cached, func(obj T) bool { return parent.role != "" && obj.GetLabels()[labelRole] != parent.role }), err
}

func (k *Kind[T]) list(ctx context.Context, parent Parent, options metav1.ListOptions) ([]T, error) {
	list, err := k.rest.Get().Namespace(parent.GetNamespace()).Resource(k.Resource.Resource).
		VersionedParams(&options, k.params).Do(ctx).Get()
	if apierrors.IsNotFound(err) {
		return nil, &service.Error{
			Reason: v1alpha1.ReasonUnsupported, Cause: errNoCRD,
			Message: fmt.Sprintf("the cluster has no CRD for %s (%s); %s", k.Kind, k.Resource.GroupVersion(), k.Install),
		}
	}
	if err != nil {
		return nil, k.failure(err)
	}
	var items []T
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if typed, ok := item.(T); ok {
			items = append(items, typed)
		}
		return nil
	})
	return items, err
}

// Get reads one object, child or not, from the API server. It gives nil if there is none.
func (k *Kind[T]) Get(ctx context.Context, parent Parent, name string) (obj T, err error) {
	named, err := k.list(ctx, parent, metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	if len(named) == 0 {
		return obj, err
	}
	return named[0], nil
}

func (k *Kind[T]) client(parent Parent) *gentype.Client[T] {
	return gentype.NewClient(k.Resource.Resource, k.rest, k.params, parent.GetNamespace(), k.Empty.DeepCopy)
}

var errNoCRD = errors.New("the CRD is not installed")

func (k *Kind[T]) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return service.Errorf(v1alpha1.ReasonRejected, "Kubernetes refused the %s: %v", k.Kind, err)
	case apierrors.IsInternalError(err): // such as an admission webhook that is down
		return service.Errorf(v1alpha1.ReasonServerError, "Kubernetes failed on the %s: %v", k.Kind, err)
	default:
		// A version conflict, or an API server that is down and so could not store a condition about it either.
		return fmt.Errorf("%w: %s: %w", service.ErrRetry, k.Kind, err)
	}
}

func isNil[T comparable](obj T) bool {
	var none T
	return obj == none
}
