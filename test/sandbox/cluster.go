// Package sandbox runs a real kube-apiserver and etcd on loopback, and the built operator against them.
//
// There is no kubelet, so no pod ever runs. The sandbox never reads the developer's kubeconfig, and what it starts ends
// with the program that started it, even if that program is killed.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// The names that the shipped install uses.
const (
	Namespace      = "terdut-system"
	ServiceAccount = "terdut-operator"
)

// startTimeout is generous because several clusters may start at once on a small machine.
const startTimeout = 2 * time.Minute

// Options says how a cluster differs from one after `kubectl apply -k` of manifests and its component
// cluster-wide-secrets, which lets a test have alert sources in any namespace.
type Options struct {
	// WithoutClusterWideSecrets leaves out the component, so that the operator has only its default rights.
	WithoutClusterWideSecrets bool
	// WithoutCRDs leaves out manifests/crds. InstallCRDs adds them later.
	WithoutCRDs bool
	// WithoutInstall leaves out the namespace, the RBAC and the rest of the install. OperatorKubeconfig is then empty.
	WithoutInstall bool
	// WithMonitoringCRDs adds prometheus-operator's CRDs. InstallMonitoringCRDs does that to a running cluster.
	WithMonitoringCRDs bool
}

// Cluster is a running control plane. Its methods may be called concurrently, except RestartAPIServer and Stop.
type Cluster struct {
	// Config is an administrator's, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file that holds Config.
	Kubeconfig string
	// OperatorKubeconfig is the path of a kubeconfig with a token of the shipped ServiceAccount.
	OperatorKubeconfig string
	// HasControllers is whether kube-controller-manager runs. Without it, a deleted namespace is never emptied and
	// nothing follows owner references.
	HasControllers bool

	binaries string
	guard    *guard
	env      *envtest.Environment
	client   kubernetes.Interface
	// authority guards envtest's certificate authority, which counts serial numbers.
	authority sync.Mutex
}

// Without a logger, controller-runtime prints a stack trace after 30 seconds. Setting one twice at once is a data race.
var silenceEnvtest = sync.OnceFunc(func() { log.SetLogger(logr.Discard()) })

// Start returns a cluster that is ready for use. The context bounds only the start; Stop ends the cluster.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	silenceEnvtest()
	binaries, err := findBinaries(ctx)
	if err != nil {
		return nil, err
	}
	guard, err := startGuard()
	if err != nil {
		return nil, err
	}
	c := &Cluster{binaries: binaries, guard: guard}
	if err := c.start(ctx, options); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, options Options) error {
	if err := c.startControlPlane(ctx); err != nil {
		return err
	}
	if !options.WithoutCRDs {
		if err := c.InstallCRDs(ctx); err != nil {
			return err
		}
	}
	if options.WithMonitoringCRDs {
		if err := c.InstallMonitoringCRDs(ctx); err != nil {
			return err
		}
	}
	if !options.WithoutInstall {
		if err := c.install(ctx, options); err != nil {
			return err
		}
	}
	// Last, because the garbage collector takes up to 30 seconds to notice a CRD that arrives after it has started.
	return c.startControllers(ctx)
}

func (c *Cluster) startControlPlane(ctx context.Context) error {
	var output logBuffer
	etcd := &envtest.Etcd{DataDir: filepath.Join(c.Dir(), "etcd"), Out: &output, Err: &output}
	// With a directory of our own, the certificates survive a restart.
	apiServer := &envtest.APIServer{CertDir: c.Dir(), Out: &output, Err: &output}
	apiServer.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// As on OpenShift: a stricter test of the operator's RBAC.
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")

	var err error
	if etcd.Path, err = c.guard.launcher(c.binary("etcd")); err != nil {
		return err
	}
	if apiServer.Path, err = c.guard.launcher(c.binary("kube-apiserver")); err != nil {
		return err
	}
	c.env = &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{Etcd: etcd, APIServer: apiServer, KubectlPath: c.KubectlPath()},
		UseExistingCluster:       new(false), // whatever USE_EXISTING_CLUSTER says
		ControlPlaneStartTimeout: startTimeout,
	}
	if c.Config, err = c.env.Start(); err != nil {
		return fmt.Errorf("starting etcd and kube-apiserver from %s: %w\n%s", c.binaries, err, output.tail())
	}
	c.Config.QPS = -1
	// envtest always writes certificates for webhooks, outside the directory that the guard removes.
	if err := c.env.WebhookInstallOptions.Cleanup(); err != nil {
		return err
	}

	if c.client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Kubeconfig, err = c.writeKubeconfig(c.Config); err != nil {
		return err
	}
	return c.awaitAPIServer(ctx)
}

// RestartAPIServer kills the API server and starts it again at the same address, over the same etcd. Every watch is
// cut, and every credential stays good.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	apiServer := c.env.ControlPlane.APIServer
	// Told to stop while it is busy, it can drain for longer than envtest waits.
	if err := c.guard.kill("kube-apiserver"); err != nil {
		return err
	}
	if err := await(ctx, "kube-apiserver to end", func(context.Context) error { return apiServer.Stop() }); err != nil {
		return err
	}
	if err := apiServer.Start(); err != nil {
		return fmt.Errorf("starting kube-apiserver again: %w", err)
	}
	return c.awaitAPIServer(ctx)
}

func (c *Cluster) awaitAPIServer(ctx context.Context) error {
	return await(ctx, "kube-apiserver to be ready", func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// Stop kills the cluster and every process started through it, and removes its files. Calling it again does nothing.
func (c *Cluster) Stop() error {
	return c.guard.stop()
}

// PID gives the process id of etcd or kube-apiserver.
func (c *Cluster) PID(program string) (int, error) { return c.guard.pid(program) }

// Dir is a directory for temporary files, which goes with the cluster.
func (c *Cluster) Dir() string {
	return c.guard.dir
}

func (c *Cluster) binary(name string) string {
	return filepath.Join(c.binaries, name)
}

func (c *Cluster) hasBinary(name string) bool {
	_, err := os.Stat(c.binary(name))
	return err == nil
}
