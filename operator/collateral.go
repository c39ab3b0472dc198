package operator

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

var (
	namespaces = corev1.SchemeGroupVersion.WithResource("namespaces")
	crds       = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

const causeCRD = "Its CRD is being deleted, so its deletionPolicy does not apply"

// collateralCause says whether the object is being deleted only because its namespace or its CRD is. Whoever deletes
// those has not decided anything about Terdut. It gives the message for an event, or "" if deletionPolicy applies.
func (d *dependencies) collateralCause(ctx context.Context, obj refs.Object) (string, error) {
	kind, _ := v1alpha1.KindNamed(obj.Kind)
	crd := v1alpha1.Resource(kind.Plural).String()
	definition, err := d.getMetadata(ctx, crds, crd)
	switch {
	case apierrors.IsNotFound(err), err == nil && definition.DeletionTimestamp != nil:
		return causeCRD, nil
	case err != nil:
		return "", fmt.Errorf("cannot tell whether the CRD %s is being deleted: %w", crd, err)
	case obj.GetNamespace() == "":
		return "", nil
	}

	namespace, err := d.getMetadata(ctx, namespaces, obj.GetNamespace())
	switch {
	case err != nil && !apierrors.IsNotFound(err):
		return "", fmt.Errorf("cannot tell whether namespace %s is being deleted: %w", obj.GetNamespace(), err)
	case err == nil && namespace.DeletionTimestamp == nil:
		return "", nil
	case err == nil && namespace.Annotations[v1alpha1.AnnotationDeletionPolicy] == string(v1alpha1.DeletionPolicyDelete):
		return "", nil
	default:
		return "Its namespace is being deleted and lacks the annotation " + v1alpha1.AnnotationDeletionPolicy +
			": Delete, so its deletionPolicy does not apply", nil
	}
}
