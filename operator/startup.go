package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const discoveryTimeout = 10 * time.Second

// checkCluster reports bad credentials, an unreachable cluster and missing CRDs. An informer would retry for ever.
func checkCluster(ctx context.Context, discovery rest.Interface, host string) error {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()

	var served metav1.APIResourceList
	err := discovery.Get().AbsPath("/apis", v1alpha1.SchemeGroupVersion.String()).Do(ctx).Into(&served)
	switch {
	case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err):
		return fmt.Errorf("the cluster at %s does not accept these credentials: %w\nCheck that `kubectl get namespaces` works with the same kubeconfig and context", host, err)
	case err != nil && !apierrors.IsNotFound(err):
		return fmt.Errorf("cannot reach the cluster at %s: %w\nCheck that `kubectl cluster-info` works, or choose another with --kubeconfig or --context", host, err)
	}

	var missing []string
	for _, kind := range v1alpha1.Kinds {
		if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Name }) {
			missing = append(missing, kind.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the cluster at %s lacks the CRDs for %s\nInstall them from the project's repository with: kubectl apply -f manifests/crds",
			host, strings.Join(missing, ", "))
	}
	return nil
}

// syncCaches fills every cache before any handler starts, so that no reference is reported
// missing only because its kind has not been listed yet.
func syncCaches(ctx, processCtx context.Context, informers []cache.SharedInformer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	var checks []cache.DoneChecker
	for _, informer := range informers {
		err := errors.Join(
			informer.SetTransform(dropManagedFields),
			informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
				if apierrors.IsForbidden(err) {
					fail(fmt.Errorf("%w\nGive this user the operator's role from manifests/, or use a context with more rights", err))
				}
				cache.DefaultWatchErrorHandler(ctx, r, err)
			}),
		)
		if err != nil {
			return err
		}
		go informer.RunWithContext(processCtx)
		checks = append(checks, informer.HasSyncedChecker())
	}
	if !cache.WaitFor(ctx, "", checks...) {
		return context.Cause(ctx)
	}
	return nil
}
