// Package child keeps the Kubernetes objects that a parent generates. It finds them by their
// labels, writes only on a difference, and never touches an object that is not the parent's.
package child

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync"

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
	"github.com/terdut-operator/terdut-operator/service/converge"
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
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", t.Kind, err)
	}

	return &Kind[T]{
		Type: t, cluster: cluster, rest: client, params: runtime.NewParameterCodec(scheme),
		informers: map[string]cache.TypedSharedIndexInformer[T]{}, written: map[string]map[string]string{},
	}, nil
}

func (k *Kind[T]) list(ctx context.Context, namespace string, options metav1.ListOptions) ([]T, error) {
	list, err := k.rest.Get().Namespace(namespace).Resource(k.Resource.Resource).
		VersionedParams(&options, k.params).Do(ctx).Get()
	if apierrors.IsNotFound(err) {
		return nil, &converge.Error{
			Reason: v1alpha1.ReasonUnsupported, Cause: ErrOutOfReach,
			Message: fmt.Sprintf("the cluster has no CRD for %s (%s); %s", k.Kind, k.Resource.GroupVersion(), k.Install),
		}
	}
	if apierrors.IsForbidden(err) {
		return nil, k.noRight(namespace, err)
	}
	if err != nil {
		return nil, k.failure(namespace, err)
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
	named, err := k.list(ctx, parent.GetNamespace(), metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	if len(named) == 0 {
		return obj, err
	}
	return named[0], nil
}

func (k *Kind[T]) client(parent Parent) *gentype.Client[T] {
	return gentype.NewClient(k.Resource.Resource, k.rest, k.params, parent.GetNamespace(), k.Empty.DeepCopy)
}

// ErrOutOfReach is the cause when the kind's CRD is not installed, or the operator has no right to it.
var ErrOutOfReach = errors.New("no such child can be managed")

// forbiddenUser finds who we are in the API server's refusal.
var forbiddenUser = regexp.MustCompile(`User "(system:serviceaccount:)?([^"]+)" cannot `)

func (k *Kind[T]) noRight(namespace string, refusal error) error {
	subject := "--serviceaccount=NAMESPACE:NAME"
	if user := forbiddenUser.FindStringSubmatch(refusal.Error()); user != nil && user[1] != "" {
		subject = "--serviceaccount=" + user[2]
	} else if user != nil {
		subject = "--user=" + user[2]
	}
	return &converge.Error{Reason: v1alpha1.ReasonUnauthorized, Cause: ErrOutOfReach, Message: fmt.Sprintf(
		"the operator has no right to %s in namespace %s; an administrator can give it with: kubectl create rolebinding %[3]s --namespace=%[2]s --clusterrole=%[3]s %[4]s",
		k.Resource.Resource, namespace, k.cluster.Role, subject)}
}

func (k *Kind[T]) failure(namespace string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err) && forbiddenUser.MatchString(err.Error()):
		// Not a quota or a policy. In its own namespace the operator may read Secrets that it may not write.
		return k.noRight(namespace, err)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return converge.Errorf(v1alpha1.ReasonRejected, "Kubernetes refused the %s: %v", k.Kind, err)
	case apierrors.IsInternalError(err): // such as an admission webhook that is down
		return converge.Errorf(v1alpha1.ReasonServerError, "Kubernetes failed on the %s: %v", k.Kind, err)
	default:
		// A version conflict, or an API server that is down and so could not store a condition about it either.
		return fmt.Errorf("%w: %s: %w", converge.ErrRetry, k.Kind, err)
	}
}

func isNil[T comparable](obj T) bool {
	var none T
	return obj == none
}
