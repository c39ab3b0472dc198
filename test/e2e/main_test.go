package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

var (
	cluster *sandbox.Cluster
	// kube is an administrator's client, with no cache.
	kube   client.Client
	scheme = runtime.NewScheme()
	// defaultOperator has the default controller name, so it looks after the objects that lead to no server.
	defaultOperator *sandbox.Operator
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runInSandbox(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runInSandbox(ctx context.Context, m *testing.M) (err error) {
	types := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme,
		monitoringv1.AddToScheme, monitoringv1alpha1.AddToScheme,
	)
	if err := types.AddToScheme(scheme); err != nil {
		return err
	}
	// `make test` passes -short, and picks tests that need none of these CRDs, whose generator takes minutes to build.
	if cluster, err = sandbox.Start(ctx, sandbox.Options{WithMonitoringCRDs: !testing.Short()}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	if kube, err = client.New(cluster.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if defaultOperator, err = cluster.StartOperator(ctx, "--resync-interval", never.String()); err != nil {
		return err
	}
	m.Run()

	code, err := defaultOperator.Stop()
	if faults := faultsIn(defaultOperator.Log()); err == nil && (code != 0 || len(faults) > 0) {
		err = fmt.Errorf("the default operator ended with code %d and logged %q:\n%s", code, faults, tail(defaultOperator.Log()))
	}
	return err
}
