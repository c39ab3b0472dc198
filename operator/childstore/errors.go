package childstore

import (
	"cmp"
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// failure gives a failed request its reason.
func (s *store[T]) failure(ctx context.Context, verb, namespace string, err error) error {
	switch {
	case err == nil:
		return nil
	case verb == "list" && apierrors.IsNotFound(err):
		return converge.Errorf(v1alpha1.ReasonUnsupported, "the cluster has no CRD for %s (%s); %s", s.kind, s.resource.GroupVersion(), s.install)
	case apierrors.IsForbidden(err) && (verb == "list" || s.lacksRight(ctx, verb, namespace)):
		return s.noRight(ctx, namespace)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return converge.Errorf(v1alpha1.ReasonRejected, "Kubernetes refused the %s: %v", s.kind, err)
	case apierrors.IsInternalError(err): // such as an admission webhook that is down
		return converge.Errorf(v1alpha1.ReasonServerError, "Kubernetes failed on the %s: %v", s.kind, err)
	default:
		// A version conflict, or an API server that is down and so could not store a condition about it either.
		return fmt.Errorf("%w: %s: %w", converge.ErrRetry, s.kind, err)
	}
}

// lacksRight tells a write that RBAC forbids from one that a quota or a policy does.
func (s *store[T]) lacksRight(ctx context.Context, verb, namespace string) bool {
	question := authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
		Verb: verb, Namespace: namespace, Group: s.resource.Group, Resource: s.resource.Resource,
	}}
	review, err := s.canI.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: question}, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}

func (s *store[T]) noRight(ctx context.Context, namespace string) error {
	self, _ := s.whoAmI.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}) // Empty on failure.
	return &converge.Error{Reason: v1alpha1.ReasonUnauthorized, Cause: child.ErrNoRight, Message: fmt.Sprintf(
		"the operator has no right to %s in namespace %s; an administrator can give it with: kubectl create rolebinding %[3]s --namespace=%[2]s --clusterrole=%[3]s --user=%[4]s",
		s.resource.Resource, namespace, s.cluster.Role, cmp.Or(self.Status.UserInfo.Username, "OPERATOR"))}
}
