package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// FieldManager is the operator's name in managedFields and in events.
const FieldManager = "terdut-operator"

// ErrFinalized ends the reconcile of an object that is gone, or no longer has our finalizer.
var ErrFinalized = errors.New("finalized")

// flushStatus stores a status that an earlier reconcile failed to store. That status may hold the only record of a
// resource that was just created. It is written over the newest version of the object, which is safe because only the
// operator writes the status.
func (r *Request[T]) flushStatus(ctx context.Context) error {
	var none T
	unsaved := r.state.unsaved
	if r.stale {
		return converge.ErrRetry
	}
	if unsaved == none {
		return r.rereadIfRefused(ctx)
	}
	unsaved.SetResourceVersion(r.Object.GetResourceVersion())
	// With older labels or annotations, server-side apply would lose track of who owns the new ones.
	unsaved.SetLabels(r.Object.GetLabels())
	unsaved.SetAnnotations(r.Object.GetAnnotations())
	current, err := r.updateStatus(ctx, unsaved, metav1.FieldValidationStrict)
	if err == nil {
		r.Object, r.stored = current.DeepCopy(), current
	}
	return err
}

// rereadIfRefused reads the object from the API server if its CRD has been too old. A watch keeps the
// old schema for a moment after an upgrade, so the cache may lack the fields that were stored since.
func (r *Request[T]) rereadIfRefused(ctx context.Context) error {
	if !r.state.refused {
		return nil
	}
	whole, err := r.client().Get(ctx, r.Object.GetName(), metav1.GetOptions{})
	switch {
	case err != nil:
		return r.recordWrite("reading the object", whole, err)
	case whole.GetResourceVersion() != r.Object.GetResourceVersion():
		return converge.ErrRetry
	}
	r.Object, r.stored = whole.DeepCopy(), whole
	return nil
}

// SaveStatus stores the status, if it has changed. It returns a *converge.Error if Kubernetes will not
// store all of it, since an incomplete record of what was applied leads to wrong writes.
func (r *Request[T]) SaveStatus(ctx context.Context) error {
	return r.saveStatus(ctx, metav1.FieldValidationStrict)
}

func (r *Request[T]) saveStatus(ctx context.Context, validation string) error {
	// The first comparison is the fast one. The second takes an empty list to equal an absent one.
	if reflect.DeepEqual(r.Object, r.stored) || equality.Semantic.DeepEqual(r.Object, r.stored) {
		return nil
	}
	current, err := r.updateStatus(ctx, r.Object, validation)
	if err == nil {
		r.Object.SetResourceVersion(current.GetResourceVersion())
		r.stored = r.Object.DeepCopy()
	}
	return err
}

func (r *Request[T]) updateStatus(ctx context.Context, obj T, validation string) (current T, err error) {
	r.state.unsaved = current
	current, err = r.client().UpdateStatus(ctx, obj, metav1.UpdateOptions{FieldManager: FieldManager, FieldValidation: validation})
	switch {
	case err == nil:
	case apierrors.IsBadRequest(err), apierrors.IsInvalid(err):
		r.state.refused = true
		return current, converge.Errorf(v1alpha1.ReasonUnsupported, "Kubernetes refuses this object's status: %v. If that names an unknown field, "+
			"the cluster's CRDs are older than the operator; upgrade them with: kubectl apply --server-side -f manifests/crds", err)
	case !apierrors.IsConflict(err) && tooLarge(obj):
		return current, converge.Errorf(v1alpha1.ReasonInvalidSpec, "with its status, the object is too large for Kubernetes to store; list fewer people, or shorter names")
	default:
		r.state.unsaved = obj
	}
	return current, r.recordWrite("storing the status", current, err)
}

// tooLarge explains a failure that has no status code of its own. etcd takes 1.5 MiB by default.
func tooLarge(obj runtime.Object) bool {
	encoded, err := json.Marshal(obj)
	return err == nil && len(encoded) > 1<<20
}

// AddFinalizer stores our finalizer, unless the object has it or its kind needs none.
func (r *Request[T]) AddFinalizer(ctx context.Context) error {
	finalizer, finalizers := r.controller.finalizer, r.Object.GetFinalizers()
	if finalizer == "" || slices.Contains(finalizers, finalizer) {
		return nil
	}
	return r.setFinalizers(ctx, append(slices.Clone(finalizers), finalizer))
}

// RemoveFinalizer returns ErrFinalized when it succeeds.
func (r *Request[T]) RemoveFinalizer(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Clone(r.Object.GetFinalizers()), func(f string) bool { return f == r.controller.finalizer })
	err := r.setFinalizers(ctx, others)
	r.state.finalized = err == nil
	return cmp.Or(err, ErrFinalized)
}

// setFinalizers sends the resourceVersion that it read, so that it cannot undo a change to another finalizer.
func (r *Request[T]) setFinalizers(ctx context.Context, finalizers []string) error {
	list, _ := json.Marshal(finalizers) //nolint:errchkjson // Strings always encode.
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":%s}}`, r.Object.GetResourceVersion(), list)
	current, err := r.client().Patch(ctx, r.Object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	if err == nil {
		r.stored = r.stored.DeepCopy()
		for _, obj := range []T{r.Object, r.stored} {
			obj.SetFinalizers(finalizers)
			obj.SetResourceVersion(current.GetResourceVersion())
		}
	}
	return r.recordWrite("changing the finalizer", current, err)
}

func (r *Request[T]) client() Writer[T] { return r.controller.kind.Client(r.Object.GetNamespace()) }

// recordWrite notes the outcome of a write. A failure leads to a retry and not to a condition,
// since storing a condition would fail too.
func (r *Request[T]) recordWrite(what string, current T, err error) error {
	switch {
	case err == nil:
		r.controller.mu.Lock()
		defer r.controller.mu.Unlock()
		r.state.written, r.state.writtenAt = current.GetResourceVersion(), r.controller.manager.Clock.Now()
		return nil
	case apierrors.IsNotFound(err):
		return ErrFinalized
	default:
		return fmt.Errorf("%w: %s: %w", converge.ErrRetry, what, err)
	}
}
