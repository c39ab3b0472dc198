// Command baseline is the conventional controller-runtime reconciler for a switch, written for the benchmark. It is not
// Terdut's own operator. It finds the cluster through KUBECONFIG.
package main

import (
	"flag"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// keyNamespace holds the API keys, and is the only one whose Secrets the shipped ServiceAccount may watch.
const keyNamespace = "terdut-system"

func main() {
	workers := flag.Int("workers", 1, "how many switches are reconciled at once")
	flag.Parse()
	if err := run(*workers); err != nil {
		log.Fatal(err)
	}
}

func run(workers int) error {
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	scheme, types := runtime.NewScheme(), runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, v1alpha1.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	config.QPS = -1

	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: "127.0.0.1:0"},
		Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{
			&corev1.Secret{}: {Namespaces: map[string]cache.Config{keyNamespace: {}}},
		}},
	})
	if err != nil {
		return err
	}
	events := manager.GetEventRecorderFor("baseline") //nolint:staticcheck // The same events API as the operator's.
	err = ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.TerdutDeadmanSwitch{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(&reconciler{Client: manager.GetClient(), events: events, clients: map[connection]*terdut.Client{}})
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
