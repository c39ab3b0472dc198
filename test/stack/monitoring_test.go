//go:build stack

package stack

import (
	"bytes"
	"compress/gzip"
	"context"
	"debug/buildinfo"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The sandbox has no kubelet, so prometheus-operator's StatefulSets never run. This file does the work of their pods: it
// starts the programs on the generated Secrets and ConfigMaps, which reload_test.go writes to files and keeps up to date.

const monitoringNamespace = "monitoring"

// startPrometheusOperator also applies testdata/monitoring.yaml.
func (s *stack) startPrometheusOperator() {
	// The sandbox has only the CRDs that terdut-operator uses.
	for _, resource := range []string{"alertmanagers", "prometheuses", "podmonitors", "probes"} {
		s.kubectl("create", "-f", filepath.Join(s.tool("monitoring-crds"), "monitoring.coreos.com_"+resource+".yaml"))
	}
	s.kubectl("wait", "--for=condition=Established", "--timeout="+playground.Patience.String(), "crd", "--all")

	// prometheus-operator writes only what the stated versions understand.
	printed, err := s.Run(s.t.Context(), "", "prometheus", "--version")
	require.NoError(s.t, err)
	prometheusVersion := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(printed)
	require.NotEmpty(s.t, prometheusVersion, "prometheus --version printed %q", printed)
	s.t.Logf("prometheus-operator %s, Prometheus v%s, Alertmanager %s",
		s.toolVersion("prometheus-operator"), prometheusVersion, s.toolVersion("alertmanager"))

	s.alertmanagerAddress = s.freeAddress()
	manifest, err := os.ReadFile("testdata/monitoring.yaml")
	require.NoError(s.t, err)
	_, err = s.Kubectl(s.t.Context(), strings.NewReplacer(
		"${PROMETHEUS_VERSION}", prometheusVersion,
		"${ALERTMANAGER_VERSION}", s.toolVersion("alertmanager"),
		"${ALERTMANAGER_ADDRESS}", s.alertmanagerAddress,
	).Replace(string(manifest)), "apply", "--validate=strict", "-f", "-")
	require.NoError(s.t, err)

	s.start(s.tool("prometheus-operator"), s.freeAddress(), "/healthz")
}

// startAlertmanager waits until the generated configuration has these receivers, and uses it unchanged.
func (s *stack) startAlertmanager(receivers ...string) {
	const file = "alertmanager.yaml"
	v := &volume{dir: s.t.TempDir(), read: func(ctx context.Context) (files, error) {
		config, err := s.generated(ctx, "alertmanager-main-generated", file+".gz")
		return files{file: config}, err
	}}
	s.mount(v, "Alertmanager's configuration", receivers)
	process := s.start(s.tool("alertmanager"), s.alertmanagerAddress, "/-/ready",
		"--config.file="+filepath.Join(v.dir, file), "--storage.path="+v.dir, "--cluster.listen-address=")
	s.keepReloading(v, s.alertmanagerAddress, process.Exited())
}

// startPrometheus starts the one that the examples' rules select, once the generated rules have these alerts.
func (s *stack) startPrometheus(alerts ...string) *sandbox.Process {
	return s.startNamedPrometheus("main", alerts...)
}

func (s *stack) startNamedPrometheus(name string, alerts ...string) *sandbox.Process {
	const file = "prometheus.yaml"
	dir, address, pod := s.t.TempDir(), s.freeAddress(), "prometheus-"+name
	v := &volume{dir: dir, read: func(ctx context.Context) (files, error) {
		config, err := s.generated(ctx, pod, file+".gz")
		if err != nil {
			return nil, err
		}
		rules, err := s.core.ConfigMaps(monitoringNamespace).Get(ctx, pod+"-rulefiles-0", metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		all := files{file: strings.NewReplacer("/etc/prometheus/rules", dir, "$(POD_NAME)", pod+"-0").Replace(config)}
		for key, text := range rules.Data {
			all[filepath.Join(rules.Name, key)] = text
		}
		return all, nil
	}}
	s.mount(v, "Prometheus's configuration", alerts)
	process := s.start("prometheus", address, "/-/ready",
		"--config.file="+filepath.Join(dir, file), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.enable-lifecycle",
		// Alertmanager keeps a dead Prometheus's alerts for four times this, which by default is four minutes.
		"--rules.alert.resend-delay=10s")
	s.keepReloading(v, address, process.Exited())
	return process
}

// generated reads a compressed file from one of prometheus-operator's Secrets.
func (s *stack) generated(ctx context.Context, name, key string) (string, error) {
	secret, err := s.core.Secrets(monitoringNamespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	reader, err := gzip.NewReader(bytes.NewReader(secret.Data[key]))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

func (s *stack) start(program, address, probe string, args ...string) *sandbox.Process {
	process, err := s.StartProcess(sandbox.Command{Path: program, Args: append(args, "--web.listen-address="+address)})
	require.NoError(s.t, err)
	s.logOnFailure(filepath.Base(program), process)
	s.t.Cleanup(process.Kill)
	require.NoError(s.t, process.AwaitURL(s.t.Context(), "http://"+address+probe))
	return process
}

func (s *stack) logOnFailure(name string, process *sandbox.Process) {
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("%s logged:\n%s", name, process.Log())
		}
	})
}

func (s *stack) tool(name string) string {
	path, err := sandbox.Tool(s.t.Context(), name)
	require.NoError(s.t, err)
	return path
}

// toolVersion asks the binary's module, since --version prints nothing useful without the release's linker flags.
func (s *stack) toolVersion(name string) string {
	info, err := buildinfo.ReadFile(s.tool(name))
	require.NoError(s.t, err)
	return info.Main.Version
}

func (s *stack) freeAddress() string {
	address, err := sandbox.FreeAddress(s.t.Context())
	require.NoError(s.t, err)
	return address
}
