package install

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	group  = "terdut.ryuvia.com"
	apiKey = "key-of-the-install-tests"
)

// cluster is a sandbox with an administrator's client.
type cluster struct {
	*sandbox.Cluster
	kube client.Client
}

var (
	// kustomized gives the cluster that tests share. It is started on first use, which `make test-rules` never makes.
	kustomized     = sync.OnceValues(startKustomized)
	stopKustomized = func() error { return nil }
)

func TestMain(m *testing.M) {
	m.Run()
	if err := stopKustomized(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func startKustomized() (cluster, error) {
	ctx := context.Background()
	c, err := startEmpty(ctx, sandbox.Options{WithMonitoringCRDs: true})
	if err != nil {
		return c, err
	}
	stopKustomized = c.Stop
	return c, c.kustomize(ctx)
}

// sharedCluster has had `kubectl apply -k manifests`, and has prometheus-operator's CRDs.
func sharedCluster(t *testing.T) cluster {
	t.Helper()
	c, err := kustomized()
	require.NoError(t, err)
	return c
}

// emptyCluster is the test's own, with nothing of the operator in it.
func emptyCluster(t *testing.T) cluster {
	t.Helper()
	return ownCluster(t, sandbox.Options{})
}

func ownCluster(t *testing.T, options sandbox.Options) cluster {
	t.Helper()
	c, err := startEmpty(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Stop()) })
	return c
}

func startEmpty(ctx context.Context, options sandbox.Options) (cluster, error) {
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, monitoringv1.AddToScheme, v1alpha1.AddToScheme,
	)
	if err := types.AddToScheme(scheme); err != nil {
		return cluster{}, err
	}
	options.WithoutCRDs, options.WithoutInstall = true, true
	started, err := sandbox.Start(ctx, options)
	if err != nil {
		return cluster{}, err
	}
	kube, err := client.New(started.Config, client.Options{Scheme: scheme})
	if err != nil {
		return cluster{}, errors.Join(err, started.Stop())
	}
	return cluster{Cluster: started, kube: kube}, nil
}

// kustomize installs as the manual says. A warning fails it, since that is how Pod Security judges a Deployment.
func (c cluster) kustomize(ctx context.Context) error {
	if _, err := c.Kubectl(ctx, "", "apply", "--warnings-as-errors", "-k", "manifests"); err != nil {
		return err
	}
	if err := c.awaitCRDs(ctx); err != nil {
		return err
	}
	return c.AggregateRoles(ctx)
}

// awaitCRDs waits until every CRD is served. `kubectl wait` fails on one so new that it has no conditions.
func (c cluster) awaitCRDs(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		var crds apiextensionsv1.CustomResourceDefinitionList
		err := c.kube.List(ctx, &crds)
		return !slices.ContainsFunc(crds.Items, func(crd apiextensionsv1.CustomResourceDefinition) bool {
			return !apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established)
		}), err
	})
}

func (c cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	output, err := c.Kubectl(t.Context(), "", args...)
	require.NoError(t, err)
	return output
}

func (c cluster) apply(t *testing.T, namespace, manifest string) {
	t.Helper()
	_, err := c.Kubectl(t.Context(), manifest, "apply", "-n", namespace, "-f", "-")
	require.NoError(t, err)
}

func (c cluster) createNamespace(t *testing.T, name string) {
	t.Helper()
	require.NoError(t, c.kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

func (c cluster) get(t *testing.T, namespace, name string, into client.Object) {
	t.Helper()
	require.NoError(t, c.kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, into))
}

// kinds lists our CRDs as the cluster has them, so that a new kind is tested without being named here.
func (c cluster) kinds(t *testing.T) []apiextensionsv1.CustomResourceDefinitionNames {
	t.Helper()
	var crds apiextensionsv1.CustomResourceDefinitionList
	require.NoError(t, c.kube.List(t.Context(), &crds))
	var kinds []apiextensionsv1.CustomResourceDefinitionNames
	for _, crd := range crds.Items {
		if crd.Spec.Group == group && crd.DeletionTimestamp == nil {
			kinds = append(kinds, crd.Spec.Names)
		}
	}
	require.NotEmpty(t, kinds)
	return kinds
}

func (c cluster) requireEveryCRD(t *testing.T) {
	t.Helper()
	files, err := os.ReadDir(repoPath(t, "manifests/crds"))
	require.NoError(t, err)
	require.Len(t, c.kinds(t), len(files))
}

// runPod does a kubelet's work: it runs the operator with the pod's arguments, under the pod's ServiceAccount.
func (c cluster) runPod(t *testing.T, pod corev1.PodSpec) *sandbox.Operator {
	t.Helper()
	kubeconfig, err := c.ServiceAccountKubeconfig(t.Context(), sandbox.Namespace, pod.ServiceAccountName)
	require.NoError(t, err)
	container := pod.Containers[0]
	require.Equal(t, "run", container.Args[0])
	// The pod's own port may be taken on this host.
	listen := fmt.Sprintf("--listen=:%d", container.Ports[0].ContainerPort)
	require.Contains(t, container.Args, listen)
	flags := slices.DeleteFunc(slices.Clone(container.Args[1:]), func(flag string) bool { return flag == listen })

	operator, err := c.StartOperator(t.Context(), append(flags, "--kubeconfig", kubeconfig)...)
	require.NoError(t, err)
	t.Cleanup(func() { stop(t, operator) })
	return operator
}

func stop(t *testing.T, operator *sandbox.Operator) {
	t.Helper()
	code, err := operator.Stop()
	require.NoError(t, err)
	require.Zero(t, code, operator.Log())
	// A namespace that is being deleted may lose a generated object before its source, and then refuses the repair.
	log := strings.ReplaceAll(strings.ToLower(operator.Log()), "forbidden: unable to create new content", "")
	require.NotContains(t, log, "forbidden")
}

func startTerdut(t *testing.T) (server *faketerdut.Server, endpoint string) {
	t.Helper()
	server = faketerdut.New(faketerdut.Options{APIKey: apiKey})
	listener := httptest.NewServer(server)
	t.Cleanup(listener.Close)
	return server, listener.URL
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 2*time.Minute, 100*time.Millisecond)
}

func repoPath(t *testing.T, relative string) string {
	t.Helper()
	path, err := sandbox.Path(relative)
	require.NoError(t, err)
	return path
}
