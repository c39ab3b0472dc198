package install

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	installPage = "docs/install.md"
	newKey      = "second-key-of-the-install-tests"
)

// reader follows the manual, in a directory that has the checkout's manifests and the file key.txt.
type reader struct {
	cluster
	t        *testing.T
	dir      string
	terdut   *faketerdut.Server
	endpoint string
	// keys holds the API keys that Terdut accepts.
	keys sync.Map
}

func newReader(t *testing.T) *reader {
	t.Helper()
	r := &reader{
		cluster: ownCluster(t, sandbox.Options{WithMonitoringCRDs: true}),
		t:       t, dir: t.TempDir(), terdut: faketerdut.New(faketerdut.Options{APIKey: apiKey}),
	}
	// The fake Terdut knows one key, and a rotation needs two at once.
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, accepted := r.keys.Load(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
		request.Header.Del("Authorization")
		if accepted {
			request.Header.Set("Authorization", "Bearer "+apiKey)
		}
		r.terdut.ServeHTTP(w, request)
	}))
	t.Cleanup(listener.Close)
	r.endpoint = listener.URL
	r.keys.Store(apiKey, true)

	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "manifests"), os.DirFS(repoPath(t, "manifests"))))
	r.write("key.txt", apiKey+"\n")
	r.createNamespace(t, "monitoring")
	return r
}

// fillIn puts the reader's server in place of the manual's.
func (r *reader) fillIn(text string) string {
	return strings.NewReplacer("https://terdut.example.com", r.endpoint, "https://terdut.eu.example.com", r.endpoint).
		Replace(text)
}

func (r *reader) write(file, text string) {
	r.t.Helper()
	path := filepath.Join(r.dir, file)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(r.fillIn(text)), 0o600))
}

func (r *reader) try(script string) (string, error) {
	helm, err := sandbox.Tool(r.t.Context(), "helm")
	require.NoError(r.t, err)
	return r.Run(r.t.Context(), "", "bash", "-e", "-c", `cd "$1"; PATH=$2:$3:$PATH; `+r.fillIn(script),
		"manual", r.dir, filepath.Dir(helm), filepath.Dir(r.KubectlPath()))
}

func (r *reader) run(script string) string {
	r.t.Helper()
	output, err := r.try(script)
	require.NoError(r.t, err)
	return output
}

// section is the text under a heading of the manual.
type section string

func (r *reader) section(page, heading string) section {
	r.t.Helper()
	text, err := os.ReadFile(repoPath(r.t, page))
	require.NoError(r.t, err)
	_, rest, found := strings.Cut(string(text), "# "+heading+"\n")
	require.True(r.t, found, "%s has no heading %q", page, heading)
	body, _, _ := strings.Cut(rest, "\n## ")
	return section(body)
}

// blocks gives the fenced blocks of a language.
func (s section) blocks(language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(s), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// row gives the command in the table's row of that name.
func (s section) row(name string) string {
	return regexp.MustCompile(`\| ` + name + " \\| `(.*?)`").FindStringSubmatch(string(s))[1]
}

func (r *reader) startOperator() *sandbox.Operator {
	r.t.Helper()
	return r.runPod(r.t, r.deployment(r.t, installName).Spec.Template.Spec)
}

func (r *reader) awaitReady() {
	r.t.Helper()
	r.kubectl(r.t, "wait", "--for=condition=Ready", "--timeout=2m", "--all", "--all-namespaces", "terdut")
}

func (r *reader) installWithHelm() {
	r.run(r.section(installPage, "Store the key").blocks("sh")[0])
	r.run(r.section(installPage, "With Helm").blocks("sh")[0])
}

func (r *reader) installWithKustomize() {
	r.run(r.section(installPage, "Store the key").blocks("sh")[0])
	steps := r.section(installPage, "With kustomize")
	r.write("my-install/kustomization.yaml", steps.blocks("yaml")[0])
	r.run("kubectl apply -k my-install")
	require.NoError(r.t, r.awaitCRDs(r.t.Context()))
	r.run(steps.blocks("sh")[0])
}

// serverAndBinding is the manifest that completes the kustomize install.
func (r *reader) serverAndBinding() string {
	return r.fillIn(r.section(installPage, "With kustomize").blocks("yaml")[1])
}

const alertSource = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: alertmanager}
spec: {teamRef: {name: payments}}
`

// wayToInstall ends with a server and a switch. useNewKey is the row of "Rotate the API key" that fits it.
type wayToInstall struct {
	install   func(*reader)
	useNewKey func(*reader)
	uninstall string
}

func useNewKeyWithHelm(r *reader) {
	r.run(r.section("docs/operations.md", "Rotate the API key").row("Helm"))
}

var waysToInstall = map[string]wayToInstall{
	"Helm": {
		install: func(r *reader) {
			r.installWithHelm()
			r.apply(r.t, "monitoring", teamAndSwitch+"---"+alertSource)
		},
		useNewKey: useNewKeyWithHelm,
		uninstall: "Helm",
	},
	"Helm with server.apiKey": {
		install: func(r *reader) {
			r.run(`helm install terdut-operator manifests/chart --namespace terdut-system --create-namespace \
				--set server.endpoint=https://terdut.example.com --set-file server.apiKey=key.txt \
				--set 'bindings[0].namespace=monitoring' --set monitoringLabels.release=monitoring`)
			r.apply(r.t, "monitoring", teamAndSwitch)
		},
		useNewKey: useNewKeyWithHelm,
		uninstall: "Helm",
	},
	"kustomize": {
		install: func(r *reader) {
			r.installWithKustomize()
			r.apply(r.t, "", r.serverAndBinding())
			roleBinding := r.section("docs/tenancy.md", "Narrow rights").blocks("sh")[0]
			r.run(strings.Replace(roleBinding, "payments", "monitoring", 1))
			r.apply(r.t, "monitoring", teamAndSwitch+"---"+alertSource)
		},
		useNewKey: func(r *reader) {
			r.apply(r.t, "", strings.Replace(r.serverAndBinding(), "{name: terdut}", "{name: terdut-2}", 1))
		},
		uninstall: "kustomize",
	},
	"kustomize with a secretGenerator": {
		install: func(r *reader) {
			r.installWithKustomize()
			r.write("server/kustomization.yaml", r.section(installPage, "Generated and prefixed names").blocks("yaml")[0])
			server, _, _ := strings.Cut(r.serverAndBinding(), "---")
			r.write("server/server.yaml", server)
			r.run("cp key.txt server; kubectl apply -k server")
			r.apply(r.t, "monitoring", binding+"---"+teamAndSwitch)
		},
		useNewKey: func(r *reader) { r.run("cp new-key.txt server/key.txt; kubectl apply -k server") },
		uninstall: "kustomize",
	},
}

func TestTheManualFromInstallToUninstall(t *testing.T) {
	t.Parallel()
	for name, way := range waysToInstall {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)

			way.install(r)
			operator := r.startOperator()
			r.awaitReady()
			require.Len(t, r.terdut.Snapshot().Teams[0].Switches, 1)
			r.requireOperatorsRights(t, sandbox.ServiceAccount, false)
			r.requireMonitored(t, installName, "release", "monitoring")

			r.rotateKey(way)

			stop(t, operator)
			r.uninstall(way)
		})
	}
}

func (r *reader) rotateKey(way wayToInstall) {
	t := r.t
	steps := r.section("docs/operations.md", "Rotate the API key").blocks("sh")
	store, prove := steps[0], strings.TrimSpace(steps[1])
	r.write("new-key.txt", newKey+"\n")
	r.run(store)

	t.Log("The proof fails while the server has the old key, though it is Ready.")
	output, err := r.try(prove)
	require.Error(t, err)
	require.Contains(t, output, "differ")

	t.Log("It fails while Terdut refuses the new key.")
	way.useNewKey(r)
	_, err = r.try(prove + " --timeout=1s")
	require.ErrorContains(t, err, "timed out")

	t.Log("Once it has passed, the old key is not needed.")
	r.keys.Store(newKey, true)
	r.run(prove)
	r.keys.Delete(apiKey)
	r.run(`kubectl get tddms -A -o yaml | sed 's/timeout: 15m/timeout: 20m/' | kubectl apply --server-side --force-conflicts -f -`)
	eventually(t, func(collect *assert.CollectT) {
		for _, team := range r.terdut.Snapshot().Teams {
			assert.EqualValues(collect, 20*60, team.Switches[0].TimeoutSeconds)
		}
	})
}

func (r *reader) uninstall(way wayToInstall) {
	steps := r.section(installPage, "Uninstall")
	r.run(steps.row(way.uninstall))
	byHand := steps.blocks("sh")[0]
	if !r.HasControllers {
		// Nothing would finish the orphaning, or empty the namespace.
		byHand = strings.ReplaceAll(byHand, "kubectl delete", "kubectl delete --wait=false")
	}
	r.run(byHand)
	if r.HasControllers {
		require.NotContains(r.t, r.kubectl(r.t, "get", "crds,clusterroles,clusterrolebindings,namespaces", "-o", "name"), "terdut")
	}
}

func TestAShardLeavesTheCRDsAlone(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	r.installWithHelm()
	// The shard's checkout is of another release than the cluster's CRDs.
	r.run(`sed -i.old 's/^    shortNames:$/&\n    - other/' manifests/chart/crds/*terdutservers.yaml; rm manifests/chart/crds/*.old`)
	const specs = "kubectl get -f manifests/crds -o jsonpath={.items[*].spec.names}"
	before := r.run(specs)
	r.write("eu-key.txt", apiKey)

	r.run(r.section("docs/configuration.md", "Shards").blocks("sh")[0])

	require.Equal(t, before, r.run(specs))
	r.requireMonitored(t, "eu-terdut-operator", "release", "monitoring")
}
