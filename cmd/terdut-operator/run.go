package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/bombsimon/logrusr/v4"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator"
)

const podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// successorWait is zero, for the default, except in the tests' build; see sandbox.go.
var successorWait time.Duration

func newRunCommand() *cobra.Command {
	var (
		config                  = operator.Config{SuccessorWait: successorWait}
		kubeconfig, kubeContext string
		logLevel, logFormat     string
	)
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the operator",
		Long: `Keep Terdut in line with the cluster's custom resources, until SIGTERM or Ctrl-C.
The operator finds the cluster as kubectl does. It tries --kubeconfig, then KUBECONFIG, then
~/.kube/config, and last the service account of the pod that it runs in.`,
		Example: `  # On a laptop, against kubectl's current context.
  terdut-operator run

  # Against another context, showing each request to Terdut.
  terdut-operator run --context staging --log-level debug

  # As one of several replicas.
  terdut-operator run --leader-elect --listen :8080 --log-format json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.Log, err = newLogger(logLevel, logFormat); err != nil {
				return err
			}
			if err := config.Validate(); err != nil {
				return err
			}
			klog.SetLogger(logrusr.New(config.Log))

			if config.Cluster, err = findCluster(kubeconfig, kubeContext); err == nil {
				err = operator.Run(cmd.Context(), config)
			}
			if err != nil {
				reportExit(config.Log, err)
				return errReported
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "the kubeconfig `file` to use")
	flags.StringVar(&kubeContext, "context", "", "the `name` of the kubeconfig's context to use")
	flags.StringVar(&config.Namespace, "namespace", ownNamespace(),
		"the operator's own `namespace`, which holds the Secrets with the API keys, and the Lease")
	flags.StringVar(&config.ControllerName, "controller-name", v1alpha1.DefaultControllerName,
		"handle only the TerdutServers that have this spec.controllerName, and their objects")
	flags.DurationVar(&config.ResyncInterval, "resync-interval", time.Minute,
		"how often Terdut is read, to find and undo changes that were made there by hand")
	flags.IntVar(&config.Workers, "workers", 8, "how many objects are handled at once, for each kind and each server")
	flags.StringVar(&config.AlertSourcesRole, "alert-sources-role", "terdut-operator-alert-sources",
		"the `name` of the ClusterRole that a TerdutAlertSource's message tells you to bind if rights are missing")
	flags.BoolVar(&config.LeaderElect, "leader-elect", false,
		"write only while holding the Lease, so that other replicas can stand by")
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:8080", "the `address` of /metrics, /healthz and /readyz")
	flags.StringVar(&logLevel, "log-level", "info", "the lowest `level` to log: debug, info, warn or error")
	flags.StringVar(&logFormat, "log-format", "text", "the log's `format`: text or json")
	completeWith(cmd, "log-level", "debug", "info", "warn", "error")
	completeWith(cmd, "log-format", "text", "json")
	return cmd
}

func ownNamespace() string {
	if namespace, err := os.ReadFile(podNamespaceFile); err == nil {
		return strings.TrimSpace(string(namespace))
	}
	return "terdut-system"
}

func findCluster(kubeconfig, kubeContext string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: kubeContext}
	cluster, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no cluster: there is no kubeconfig with a current context, and this is not a pod\n" +
			"Give one with --kubeconfig or KUBECONFIG, or try the operator without a cluster with `make demo`")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w\n"+
			"Check --kubeconfig and --context against `kubectl config get-contexts`", err)
	}
	cluster.UserAgent = "terdut-operator/" + versionName()
	return cluster, nil
}
