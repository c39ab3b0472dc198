//go:build stack

package stack

import (
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The sandbox has no kubelet, so prometheus-operator's StatefulSets never run. This file does the work of their pods: it
// writes the generated Secrets and ConfigMaps to files, and starts the programs on them.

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
	var config string
	s.await("Alertmanager's configuration", playground.Patience, func(c *assert.CollectT) {
		config = s.generated(c, "alertmanager-main-generated", "alertmanager.yaml.gz")
		for _, receiver := range receivers {
			assert.Contains(c, config, receiver)
		}
	})
	dir := s.t.TempDir()
	s.start(s.tool("alertmanager"), s.alertmanagerAddress, "/-/ready",
		"--config.file="+s.write(dir, "alertmanager.yaml", config), "--storage.path="+dir, "--cluster.listen-address=")
}

// startPrometheus waits until the generated rules have these alerts.
func (s *stack) startPrometheus(alerts ...string) *sandbox.Process {
	const ruleFiles = "prometheus-main-rulefiles-0"
	var config string
	var rules map[string]string
	s.await("Prometheus's configuration", playground.Patience, func(c *assert.CollectT) {
		config = s.generated(c, "prometheus-main", "prometheus.yaml.gz")
		configMap, err := s.core(c).ConfigMaps(monitoringNamespace).Get(s.t.Context(), ruleFiles, metav1.GetOptions{})
		require.NoError(c, err)
		rules = configMap.Data
		for _, alert := range alerts {
			assert.Contains(c, fmt.Sprint(rules), alert)
		}
	})
	dir := s.t.TempDir()
	for name, text := range rules {
		s.write(dir, filepath.Join(ruleFiles, name), text)
	}
	config = strings.NewReplacer("/etc/prometheus/rules", dir, "$(POD_NAME)", "prometheus-main-0").Replace(config)
	return s.start("prometheus", s.freeAddress(), "/-/ready",
		"--config.file="+s.write(dir, "prometheus.yaml", config), "--storage.tsdb.path="+filepath.Join(dir, "data"),
		// Alertmanager keeps a dead Prometheus's alerts for four times this, which by default is four minutes.
		"--rules.alert.resend-delay=10s")
}

// generated reads a compressed file from one of prometheus-operator's Secrets.
func (s *stack) generated(c *assert.CollectT, name, key string) string {
	secret, err := s.core(c).Secrets(monitoringNamespace).Get(s.t.Context(), name, metav1.GetOptions{})
	require.NoError(c, err)
	reader, err := gzip.NewReader(bytes.NewReader(secret.Data[key]))
	require.NoError(c, err)
	text, err := io.ReadAll(reader)
	require.NoError(c, err)
	return string(text)
}

func (s *stack) core(c *assert.CollectT) corev1client.CoreV1Interface {
	client, err := kubernetes.NewForConfig(s.Config)
	require.NoError(c, err)
	return client.CoreV1()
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

func (s *stack) write(dir, name, text string) (path string) {
	path = filepath.Join(dir, name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
