//go:build argocd

package argocd

import (
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// site is a cluster that has Argo CD and nothing of the operator's, a Git repository, and the fake Terdut.
type site struct {
	*sandbox.Cluster
	t *testing.T
	// withDefaults drops the examples' sync options, so Argo CD applies client-side and prunes in the foreground.
	withDefaults bool
	repository   string
	terdut       *faketerdut.Server
	endpoint     string
}

func startSite(t *testing.T, binaries string, withDefaults bool) *site {
	terdut := faketerdut.New(faketerdut.Options{APIKey: playground.APIKey})
	listener := httptest.NewServer(terdut)
	t.Cleanup(listener.Close)

	cluster, err := sandbox.Start(t.Context(), sandbox.Options{WithoutCRDs: true, WithoutInstall: true, WithMonitoringCRDs: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	require.True(t, cluster.HasControllers, "Argo CD deletes in the foreground, which needs kube-controller-manager")

	s := &site{
		Cluster: cluster, t: t, withDefaults: withDefaults,
		repository: filepath.Join(cluster.Dir(), "repository"), terdut: terdut, endpoint: listener.URL,
	}
	require.NoError(t, os.CopyFS(filepath.Join(s.repository, "manifests"), os.DirFS("../../manifests")))
	s.git("init")
	s.startArgoCD(binaries)
	return s
}

func (s *site) startArgoCD(binaries string) {
	_, err := envtest.InstallCRDs(s.Config, envtest.CRDInstallOptions{Paths: []string{"testdata/crds.yaml"}, MaxTime: patience})
	require.NoError(s.t, err)
	s.kubectl("create", "-f", "test/argocd/testdata/settings.yaml")
	s.kubectl("-n", "argocd", "patch", "configmap", "argocd-cm", "--type", "merge", "--patch-file", "manifests/argocd/health.yaml")

	helm, err := sandbox.Tool(s.t.Context(), "helm")
	require.NoError(s.t, err)
	// Argo CD is one program, which plays the part that it is told.
	argocd := func(part string, args ...string) *sandbox.Process {
		return s.start(part, sandbox.Command{Path: filepath.Join(binaries, "argocd"), Args: append(args, "--loglevel=warn"), Env: []string{
			"ARGOCD_BINARY_NAME=" + part, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
			"HOME=" + s.Dir(), "TMPDIR=" + s.Dir(), "ARGOCD_ASK_PASS_SOCK=" + filepath.Join(s.Dir(), "askpass"),
			"PATH=" + filepath.Dir(helm) + ":" + os.Getenv("PATH"),
		}})
	}

	redis, repoServer, probe := s.freePort(), s.freePort(), s.freePort()
	s.start("redis-server", sandbox.Command{
		Path: filepath.Join(binaries, "redis-server"), Args: []string{"--bind", "127.0.0.1", "--port", redis, "--save", ""},
	})
	process := argocd("argocd-repo-server", "--redis=127.0.0.1:"+redis, "--address=127.0.0.1", "--port="+repoServer, "--disable-tls",
		"--metrics-address=127.0.0.1", "--metrics-port="+probe)
	require.NoError(s.t, process.AwaitURL(s.t.Context(), "http://127.0.0.1:"+probe+"/healthz"))
	// The controller serves its metrics on every interface, and has no flag to say otherwise.
	argocd("argocd-application-controller", "--redis=127.0.0.1:"+redis, "--repo-server=127.0.0.1:"+repoServer, "--repo-server-plaintext",
		"--namespace=argocd", "--metrics-port=0", "--persist-resource-health",
		// An Application that has just made CRDs may not turn Healthy until its next periodic comparison.
		"--app-resync=30", "--app-resync-jitter=0")
}

// startOperator runs the operator under the chart's ServiceAccount, and reports the pods that the sandbox cannot run.
func (s *site) startOperator() {
	kubeconfig, err := s.ServiceAccountKubeconfig(s.t.Context(), sandbox.Namespace, sandbox.ServiceAccount)
	require.NoError(s.t, err)
	operator, err := s.StartOperator(s.t.Context(), "--kubeconfig", kubeconfig)
	require.NoError(s.t, err)
	s.logOnFailure("terdut-operator", operator.Process)

	s.kubectl("-n", sandbox.Namespace, "patch", "deployment/terdut-operator", "--subresource=status", "--type=merge", "-p",
		`{"status": {"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2}}`)
	s.kubectl("-n", sandbox.Namespace, "patch", "poddisruptionbudget/terdut-operator", "--subresource=status", "--type=merge", "-p",
		`{"status": {"observedGeneration": 1, "conditions": [
			{"type": "DisruptionAllowed", "status": "True", "reason": "SufficientPods", "message": "", "lastTransitionTime": "2025-01-06T00:00:00Z"}]}}`)
}

func (s *site) start(name string, command sandbox.Command) *sandbox.Process {
	process, err := s.StartProcess(command)
	require.NoError(s.t, err)
	s.logOnFailure(name, process)
	return process
}

func (s *site) logOnFailure(name string, process *sandbox.Process) {
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("%s logged:\n%s", name, process.Log())
		}
	})
}

func (s *site) freePort() string {
	address, err := sandbox.FreeAddress(s.t.Context())
	require.NoError(s.t, err)
	_, port, err := net.SplitHostPort(address)
	require.NoError(s.t, err)
	return port
}

func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	output, err := s.Kubectl(s.t.Context(), "", args...)
	require.NoError(s.t, err)
	return output
}

func (s *site) git(args ...string) string {
	s.t.Helper()
	own := []string{"-C", s.repository, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"}
	output, err := s.Run(s.t.Context(), "", "git", append(own, args...)...)
	require.NoError(s.t, err)
	return strings.TrimSpace(output)
}

// copy writes a file into the repository, with each old text in it replaced by the new one that follows.
func (s *site) copy(from, to string, oldNew ...string) {
	text, err := os.ReadFile(from)
	require.NoError(s.t, err)
	s.write(to, strings.NewReplacer(oldNew...).Replace(string(text)))
}

func (s *site) write(file, text string) {
	to := filepath.Join(s.repository, file)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(to), 0o700))
	require.NoError(s.t, os.WriteFile(to, []byte(text), 0o600))
}
