// Package child decides about the Kubernetes objects that a parent generates. It finds them by their labels, writes
// only on a difference, and never touches an object that is not the parent's. The requests are a Store's job.
package child

import (
	"context"
	"errors"
	"reflect"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Object is a pointer to a Kubernetes type.
type Object[T any] interface {
	comparable
	metav1.Object
	runtime.Object
	DeepCopy() T
}

// ErrNoRight is the cause when the operator has no right to a kind in the parent's namespace.
var ErrNoRight = errors.New("no right")

// Store reads and writes one kind of object in a parent's namespace. What it returns must not be changed.
type Store[T any] interface {
	// Candidates gives the objects that carry the parent's labels. With live, the answer reflects all of our own writes,
	// and includes any object that has the wanted name.
	Candidates(ctx context.Context, parent Parent, wanted string, live bool) ([]T, error)
	// Get reads one object, child or not, from the API server. It gives nil if there is none.
	Get(ctx context.Context, parent Parent, name string) (T, error)
	// Save creates an object that has no resource version, and updates any other.
	Save(ctx context.Context, parent Parent, obj T, dryRun []string) (T, error)
	Delete(ctx context.Context, parent Parent, obj T, dryRun []string) error
}

// Stores has a Store for each kind of child, and one from which to read the parents.
type Stores struct {
	Secrets  Store[*corev1.Secret]
	Switches Store[*v1alpha1.TerdutDeadmanSwitch]
	Routes   Store[*monitoringv1alpha1.AlertmanagerConfig]
	Rules    Store[*monitoringv1.PrometheusRule]
	Sources  Store[*v1alpha1.TerdutAlertSource]
}

// Kind is a kind of child.
type Kind[T Object[T]] struct {
	Store[T]
	empty T
	// setContent copies all that the parent decides, other than metadata.
	setContent func(to, from T)
}

// NewKind makes a kind from its store and an empty object.
func NewKind[T Object[T]](store Store[T], empty T, setContent func(to, from T)) *Kind[T] {
	return &Kind[T]{Store: store, empty: empty, setContent: setContent}
}

func (*Kind[T]) name() string { return reflect.TypeFor[T]().Elem().Name() }

func isNil[T comparable](obj T) bool {
	var none T
	return obj == none
}
