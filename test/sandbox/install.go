package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// InstallCRDs installs manifests/crds and waits until they are served.
func (c *Cluster) InstallCRDs(ctx context.Context) error {
	dir, err := Path("manifests/crds")
	if err != nil {
		return err
	}
	return c.installCRDs(ctx, dir)
}

// InstallMonitoringCRDs installs AlertmanagerConfig, PrometheusRule and ServiceMonitor, as generated from
// prometheus-operator's types. prometheus-operator itself does not run.
func (c *Cluster) InstallMonitoringCRDs(ctx context.Context) error {
	dir, err := Tool(ctx, "monitoring-crds")
	if err != nil {
		return err
	}
	var files []string
	for _, resource := range []string{"alertmanagerconfigs", "prometheusrules", "servicemonitors"} {
		files = append(files, filepath.Join(dir, "monitoring.coreos.com_"+resource+".yaml"))
	}
	return c.installCRDs(ctx, files...)
}

func (c *Cluster) installCRDs(ctx context.Context, paths ...string) error {
	// envtest takes no context, so this is the last chance to heed one.
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{
		Paths:              paths,
		ErrorIfPathMissing: true,
		MaxTime:            startTimeout,
		PollInterval:       25 * time.Millisecond,
	})
	if err != nil {
		return fmt.Errorf("installing CRDs: %w", err)
	}
	return nil
}

// install applies all of the shipped install but its CRDs, and waits until the ServiceAccount has its rights.
func (c *Cluster) install(ctx context.Context, options Options) error {
	files := "manifests/namespace.yaml,manifests/install.yaml"
	right := &authorizationv1.ResourceAttributes{Verb: "list", Resource: "secrets", Namespace: Namespace}
	if !options.WithoutClusterWideSecrets {
		files += ",manifests/components/cluster-wide-secrets/cluster-role.yaml"
		right.Namespace = metav1.NamespaceAll
	}
	_, err := c.Kubectl(ctx, "", "apply", "--server-side", "--validate=false", "-f", files)
	if err != nil {
		return err
	}
	if c.OperatorKubeconfig, err = c.ServiceAccountKubeconfig(ctx, Namespace, ServiceAccount); err != nil {
		return err
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:" + Namespace + ":" + ServiceAccount,
		ResourceAttributes: right,
	}}
	return await(ctx, "the operator's RBAC", func(ctx context.Context) error {
		answer, err := c.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err == nil && !answer.Status.Allowed {
			return fmt.Errorf("%s may not list Secrets", review.Spec.User)
		}
		return err
	})
}
