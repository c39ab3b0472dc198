package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// ErrNoRight is the cause when the operator has no right to a kind in the parent's namespace.
var ErrNoRight = errors.New("no right")

// failure gives a failed request its reason.
func (k *Kind[T]) failure(ctx context.Context, verb, namespace string, err error) error {
	switch {
	case err == nil:
		return nil
	case verb == "list" && apierrors.IsNotFound(err):
		return converge.Errorf(v1alpha1.ReasonUnsupported, "the cluster has no CRD for %s (%s); %s", k.Kind, k.Resource.GroupVersion(), k.Install)
	case apierrors.IsForbidden(err) && (verb == "list" || k.lacksRight(ctx, verb, namespace)):
		return k.noRight(ctx, namespace)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return converge.Errorf(v1alpha1.ReasonRejected, "Kubernetes refused the %s: %v", k.Kind, err)
	case apierrors.IsInternalError(err): // such as an admission webhook that is down
		return converge.Errorf(v1alpha1.ReasonServerError, "Kubernetes failed on the %s: %v", k.Kind, err)
	default:
		// A version conflict, or an API server that is down and so could not store a condition about it either.
		return fmt.Errorf("%w: %s: %w", converge.ErrRetry, k.Kind, err)
	}
}

// lacksRight tells a write that RBAC forbids from one that a quota or a policy does.
func (k *Kind[T]) lacksRight(ctx context.Context, verb, namespace string) bool {
	question := authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
		Verb: verb, Namespace: namespace, Group: k.Resource.Group, Resource: k.Resource.Resource,
	}}
	review, err := k.canI.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: question}, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}

func (k *Kind[T]) noRight(ctx context.Context, namespace string) error {
	self, _ := k.whoAmI.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}) // Empty on failure.
	return &converge.Error{Reason: v1alpha1.ReasonUnauthorized, Cause: ErrNoRight, Message: fmt.Sprintf(
		"the operator has no right to %s in namespace %s; an administrator can give it with: kubectl create rolebinding %[3]s --namespace=%[2]s --clusterrole=%[3]s --user=%[4]s",
		k.Resource.Resource, namespace, k.cluster.Role, cmp.Or(self.Status.UserInfo.Username, "OPERATOR"))}
}
