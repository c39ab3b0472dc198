//go:build flux

package flux

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// patience only bounds a test that fails. It is longer than the timeout of the example Kustomization.
const patience = 3 * time.Minute

// site is a cluster with the operator and kustomize-controller, and the fake Terdut.
type site struct {
	*playground.Playground
	t *testing.T
	// The files in artifactDir are served at artifactURL, as source-controller would serve them.
	artifactDir, artifactURL string
}

func startSite(t *testing.T) site {
	options := playground.Options{ResyncInterval: time.Minute, WithMonitoringCRDs: true, Progress: io.Discard}
	p, err := playground.Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })

	s := site{Playground: p, t: t, artifactDir: t.TempDir()}
	artifacts := httptest.NewServer(http.FileServer(http.Dir(s.artifactDir)))
	t.Cleanup(artifacts.Close)
	s.artifactURL = artifacts.URL
	s.logOnFailure("terdut-operator", p.Operator.Process)
	s.installCRDs()
	s.startFlux()

	// The example Kustomization depends on this one. The playground has already installed the operator.
	install := s.newRepository("terdut-operator")
	install.files["install/namespace.yaml"] = s.read("manifests/namespace.yaml")
	install.addKustomization("terdut-operator", "install", "dependsOn: null")
	install.push()
	return s
}

// with gives the site to a subtest.
func (s site) with(t *testing.T) site {
	s.t = t
	return s
}

func (s site) installCRDs() {
	const module = "github.com/fluxcd/kustomize-controller"
	dir, err := s.Run(s.t.Context(), "",
		"go", "-C", "hack/tools/kustomize-controller", "list", "-f", "{{.Dir}}", module)
	require.NoError(s.t, err)
	paths := []string{"testdata/crds.yaml", filepath.Join(strings.TrimSpace(dir), "config/crd/bases")}
	options := envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true, MaxTime: patience}
	_, err = envtest.InstallCRDs(s.Config, options)
	require.NoError(s.t, err)
}

func (s site) startFlux() {
	s.kubectl("", "create", "namespace", "flux-system")
	binary, err := sandbox.Tool(s.t.Context(), "kustomize-controller")
	require.NoError(s.t, err)
	health, err := sandbox.FreeAddress(s.t.Context())
	require.NoError(s.t, err)
	process, err := s.StartProcess(sandbox.Command{
		Path: binary,
		Args: []string{
			"--metrics-addr=0", "--health-addr=" + health, "--no-remote-bases",
			// The subtests run at once, and a Kustomization occupies a worker while it waits for health.
			"--concurrent=16",
			// This is half of Flux's default, and still longer than the operator waits for a successor.
			"--requeue-dependency=15s",
		},
		Env: []string{"RUNTIME_NAMESPACE=flux-system", "TMPDIR=" + s.Dir()},
	})
	require.NoError(s.t, err)
	s.logOnFailure("kustomize-controller", process)
	require.NoError(s.t, process.AwaitURL(s.t.Context(), "http://"+health+"/readyz"))
}

func (s site) logOnFailure(name string, process *sandbox.Process) {
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("%s logged:\n%s", name, process.Log())
		}
	})
}

func (s site) kubectl(stdin string, args ...string) string {
	s.t.Helper()
	output, err := s.Kubectl(s.t.Context(), stdin, args...)
	require.NoError(s.t, err)
	return output
}

// read gives a file of the checkout.
func (s site) read(file string) string {
	text, err := os.ReadFile(filepath.Join("../..", file))
	require.NoError(s.t, err)
	return string(text)
}

func (s site) await(what string, check func(*assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, patience, time.Second, "waiting for %s", what)
}

// awaitDeletions waits until nothing of the operator's in the namespaces is being deleted. Flux does not wait for that.
func (s site) awaitDeletions(namespaces ...string) {
	s.t.Helper()
	s.await("what was pruned to be gone", func(c *assert.CollectT) {
		objects, err := s.Objects(s.t.Context())
		require.NoError(c, err)
		for _, obj := range objects {
			if obj.DeletionTimestamp != nil && slices.Contains(namespaces, obj.Namespace) {
				c.Errorf("%s %s/%s is still there: %v", obj.Kind, obj.Namespace, obj.Name, obj.Status.Conditions)
			}
		}
	})
}
