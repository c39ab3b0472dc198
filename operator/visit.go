package operator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

const fieldManager = "terdut-operator"

// errReleased ends the pass of an object that is gone, or no longer waits for us.
var errReleased = errors.New("released")

// visit is one pass over one object, and all that it writes to Kubernetes: its own finalizer, and
// the status. Each write names the version that it builds on, so none can undo another's.
type visit[T object[T]] struct {
	c     *controller[T]
	key   string
	state *state[T]
	now   time.Time
	// obj is the pass's own copy, and stored is what the API server holds.
	obj, stored T
	// behind says that the cache has yet to show our last write.
	behind bool
	events []service.Event
	// check is when the object's current drift check fell due.
	check time.Time
}

func (c *controller[T]) visit(key string, cached T) *visit[T] {
	c.mu.Lock()
	s := c.stateOf(key, cached.GetUID())
	c.mu.Unlock()

	s.visiting.Lock()
	c.mu.Lock()
	s.busy = true
	behind := s.ahead(cached.GetResourceVersion())
	c.mu.Unlock()

	now := time.Now()
	return &visit[T]{c: c, key: key, state: s, now: now, obj: cached.DeepCopy(), stored: cached, behind: behind, check: c.pace.check(now, "", 0)}
}

func (v *visit[T]) end() {
	var none T
	defer v.state.visiting.Unlock()
	v.c.mu.Lock()
	defer v.c.mu.Unlock()
	v.state.busy = v.state.unsaved != none
	if _, exists := v.c.get(v.key); !exists {
		delete(v.c.states, v.key) // It went while we were at it.
	}
}

func (v *visit[T]) outline() outline { return v.c.outline(v.obj) }

func (v *visit[T]) log() *logrus.Entry {
	return v.c.Log.WithFields(logrus.Fields{"kind": v.c.name, "object": v.key})
}

// catchUp makes sure that the pass starts from all that earlier ones learned, such as the id of
// something that was created just before the status write lost a race.
func (v *visit[T]) catchUp(ctx context.Context) error {
	var none T
	unsaved := v.state.unsaved
	if v.behind {
		return service.ErrRetry
	}
	if unsaved == none {
		return v.unprune(ctx)
	}
	unsaved.SetResourceVersion(v.obj.GetResourceVersion())
	current, err := v.updateStatus(ctx, unsaved, metav1.FieldValidationStrict)
	if err == nil {
		v.obj, v.stored = current.DeepCopy(), current
	}
	return err
}

// unprune reads the object past the cache, if its CRD has been too old. A watch keeps the old schema
// for a moment after the upgrade, so the cache may lack the very fields that were stored then.
func (v *visit[T]) unprune(ctx context.Context) error {
	if !v.state.refused {
		return nil
	}
	whole, err := v.c.client(v.obj.GetNamespace()).Get(ctx, v.obj.GetName(), metav1.GetOptions{})
	if err != nil {
		return v.wrote("reading the object", whole, err)
	}
	if whole.GetResourceVersion() != v.obj.GetResourceVersion() {
		return service.ErrRetry
	}
	v.obj, v.stored = whole.DeepCopy(), whole
	return nil
}

// save stores the status, if it has changed. It returns a *service.Error if Kubernetes will not
// store it whole, since a history with a hole in it leads to wrong writes.
func (v *visit[T]) save(ctx context.Context) error { return v.store(ctx, metav1.FieldValidationStrict) }

func (v *visit[T]) store(ctx context.Context, validation string) error {
	if reflect.DeepEqual(v.obj, v.stored) || equality.Semantic.DeepEqual(v.obj, v.stored) {
		return nil
	}
	current, err := v.updateStatus(ctx, v.obj, validation)
	if err == nil {
		v.obj.SetResourceVersion(current.GetResourceVersion())
		v.stored = v.obj.DeepCopy()
	}
	return err
}

func (v *visit[T]) updateStatus(ctx context.Context, obj T, validation string) (current T, err error) {
	var none T
	current, err = v.c.client(obj.GetNamespace()).UpdateStatus(ctx, obj, metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: validation})
	v.state.unsaved = none
	switch {
	case err == nil:
	case apierrors.IsBadRequest(err), apierrors.IsInvalid(err):
		v.state.refused = true
		return current, service.Errorf(v1alpha1.ReasonUnsupported, "the cluster's CRDs are older than the operator, and must be upgraded: "+
			"kubectl apply --server-side -f manifests/crds. Until then Kubernetes refuses this object's status: %v", err)
	case !apierrors.IsConflict(err) && tooLarge(obj):
		return current, service.Errorf(v1alpha1.ReasonInvalidSpec, "with its status, the object is too large for Kubernetes to store; list fewer people, or shorter names")
	default:
		v.state.unsaved = obj
	}
	return current, v.wrote("storing the status", current, err)
}

// tooLarge explains a failure that has no status code of its own. etcd takes 1.5 MiB by default.
func tooLarge(obj runtime.Object) bool {
	encoded, err := json.Marshal(obj)
	return err == nil && len(encoded) > 1<<20
}

func (v *visit[T]) addFinalizer(ctx context.Context) error {
	return v.setFinalizers(ctx, append(slices.Clone(v.obj.GetFinalizers()), v.c.finalizer))
}

// removeFinalizer returns errReleased when it succeeds.
func (v *visit[T]) removeFinalizer(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Clone(v.obj.GetFinalizers()), func(f string) bool { return f == v.c.finalizer })
	if err := v.setFinalizers(ctx, others); err != nil {
		return err
	}
	return errReleased
}

func (v *visit[T]) setFinalizers(ctx context.Context, finalizers []string) error {
	var patch struct {
		Metadata struct {
			ResourceVersion string   `json:"resourceVersion"`
			Finalizers      []string `json:"finalizers"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion, patch.Metadata.Finalizers = v.obj.GetResourceVersion(), finalizers
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	current, err := v.c.client(v.obj.GetNamespace()).Patch(ctx, v.obj.GetName(), types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager})
	if err == nil {
		v.stored = v.stored.DeepCopy()
		for _, obj := range []T{v.obj, v.stored} {
			obj.SetFinalizers(finalizers)
			obj.SetResourceVersion(current.GetResourceVersion())
		}
	}
	return v.wrote("changing the finalizer", current, err)
}

// wrote notes the outcome of a write. A failure is no condition: there is nowhere to store one.
func (v *visit[T]) wrote(what string, current T, err error) error {
	switch {
	case err == nil:
		v.c.mu.Lock()
		defer v.c.mu.Unlock()
		v.state.written, v.state.writtenAt = current.GetResourceVersion(), time.Now()
		return nil
	case apierrors.IsNotFound(err):
		return errReleased
	default:
		return fmt.Errorf("%w: %s: %w", service.ErrRetry, what, err)
	}
}
