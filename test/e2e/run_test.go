package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// startCommand starts the binary with an empty home, so that it finds no cluster but through env and args.
func startCommand(t *testing.T, env []string, args ...string) *sandbox.Process {
	t.Helper()
	binary, err := sandbox.BuildOperator(t.Context())
	must(t, err)
	env = append([]string{"HOME=" + t.TempDir(), "KUBECONFIG=", "GORACE=atexit_sleep_ms=0"}, env...)
	process, err := cluster.StartProcess(sandbox.Command{Path: binary, Args: args, Env: env})
	must(t, err)
	t.Cleanup(process.Kill)
	return process
}

func expectExit(t *testing.T, process *sandbox.Process, want int, phrases ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	code, err := process.Wait(ctx)
	must(t, err)
	says(t, "the output", process.Log(), phrases...)
	equal(t, "a crash", crash.FindString(process.Log()), "")
	equal(t, "the exit code", code, want)
}

// runAnywhere is `run` on a port of the kernel's choice.
var runAnywhere = []string{"run", "--listen", "127.0.0.1:0"}

func TestVersionNeedsNoCluster(t *testing.T) {
	t.Parallel()
	for _, argument := range []string{"version", "--version"} {
		expectExit(t, startCommand(t, nil, argument), 0, "terdut-operator ", runtime.Version(), runtime.GOARCH)
	}
}

func TestAWrongFlagIsAnsweredWithWhatWouldWork(t *testing.T) {
	t.Parallel()
	for flag, hints := range map[string][]string{
		"--resync=1m":            {"--resync", "run --help"},
		"--resync-interval=60":   {"--resync-interval", "missing unit"},
		"--resync-interval=0s":   {"--resync-interval", "such as 1m"},
		"--workers=0":            {"--workers", "from 1 to"},
		"--listen=8080":          {"--listen", "such as 127.0.0.1:8080"},
		"--log-level=loud":       {"--log-level", "debug, info, warn or error"},
		"--log-format=xml":       {"--log-format", "text or json"},
		"--namespace=My_Space":   {"--namespace", "such as terdut-system"},
		"--controller-name=":     {"--controller-name", "spec.controllerName"},
		"an-argument-of-no-flag": {"an-argument-of-no-flag"},
	} {
		t.Run(flag, func(t *testing.T) {
			expectExit(t, startCommand(t, nil, append(slices.Clip(runAnywhere), flag)...), 2, hints...)
		})
	}
}

// kubeconfigWithTwoContexts has the contexts "sandbox", as the operator, and "broken", which is the current one.
func kubeconfigWithTwoContexts(t *testing.T) string {
	t.Helper()
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(broken.Close)
	config, err := clientcmd.LoadFromFile(cluster.OperatorKubeconfig)
	must(t, err)
	config.Clusters["broken"] = &clientcmdapi.Cluster{Server: broken.URL}
	config.Contexts["broken"], config.CurrentContext = &clientcmdapi.Context{Cluster: "broken"}, "broken"
	path := filepath.Join(t.TempDir(), ".kube", "config")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}

func TestAFirstRunThatCannotWorkSaysWhatToDo(t *testing.T) {
	t.Parallel()
	twoContexts := kubeconfigWithTwoContexts(t)
	nobody, err := cluster.AddUser("nobody")
	must(t, err)
	taken := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(taken.Close)

	for situation, c := range map[string]struct{ flags, hints []string }{
		"no kubeconfig":      {nil, []string{"found no cluster", "--kubeconfig", "make demo"}},
		"a missing file":     {[]string{"--kubeconfig", filepath.Join(t.TempDir(), "typo")}, []string{"typo", "Check --kubeconfig"}},
		"an unknown context": {[]string{"--kubeconfig", twoContexts, "--context", "typo"}, []string{"typo", "get-contexts"}},
		"no answer":          {[]string{"--kubeconfig", twoContexts}, []string{"cannot reach the cluster at http://127.0.0.1", "--context"}},
		"no rights":          {[]string{"--kubeconfig", nobody.Kubeconfig}, []string{"nobody", "the operator's role"}},
		"a port in use": {
			[]string{"--kubeconfig", cluster.OperatorKubeconfig, "--listen", taken.Listener.Addr().String()},
			[]string{"address already in use", "--listen"},
		},
	} {
		t.Run(situation, func(t *testing.T) {
			t.Parallel()
			expectExit(t, startCommand(t, nil, slices.Concat(runAnywhere, c.flags)...), 1, c.hints...)
		})
	}
}

func TestWithoutTheCRDsItSaysHowToInstallThem(t *testing.T) {
	t.Parallel()
	bare, err := sandbox.Start(t.Context(), sandbox.Options{WithoutCRDs: true, WithoutInstall: true})
	must(t, err)
	t.Cleanup(func() { must(t, bare.Stop()) })

	process := startCommand(t, []string{"KUBECONFIG=" + bare.Kubeconfig}, runAnywhere...)
	expectExit(t, process, 1, "lacks the CRDs", "TerdutDeadmanSwitch", "kubectl apply -f manifests/crds")
}

func TestTheClusterIsFoundAsKubectlFindsIt(t *testing.T) {
	w := newWorld(t, withoutOperator)
	twoContexts := kubeconfigWithTwoContexts(t)
	home := filepath.Dir(filepath.Dir(twoContexts))

	for _, c := range []struct {
		env   string
		flags []string
		stop  os.Signal
	}{
		{"KUBECONFIG=" + cluster.OperatorKubeconfig + string(filepath.ListSeparator) + twoContexts, nil, syscall.SIGTERM},
		{"KUBECONFIG=" + twoContexts, []string{"--kubeconfig", cluster.OperatorKubeconfig}, syscall.SIGTERM},
		{"HOME=" + home, []string{"--context", "sandbox"}, os.Interrupt},
	} {
		own := []string{"--controller-name", w.controllerName, "--resync-interval", often.String(), "--log-format", "json"}
		process := startCommand(t, []string{c.env}, slices.Concat(runAnywhere, own, c.flags)...)
		w.terdut.awaitChecks(2)
		must(t, process.Signal(c.stop))
		expectExit(t, process, 0, `"msg":"Started"`, `"msg":"Stopped"`)

		for line := range strings.Lines(process.Log()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("with --log-format json, a line of the log is: %s", line)
			}
		}
	}
}

func TestSIGTERMEndsTheOperatorCleanlyEvenWhileTerdutHangs(t *testing.T) {
	w := newWorld(t)
	w.readyTeam("payments")
	watchdog := w.deadmanSwitch("payments", "watchdog")
	release := w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Hang: true})
	w.create(watchdog)
	w.terdut.awaitWrite()

	w.stopOperator()
	w.refresh(watchdog)
	equal(t, "Ready, since a request that was cut short says nothing of the server", ready(watchdog).Reason, "")

	release()
	w.startOperator()
	w.awaitReady(watchdog)
	equal(t, "the switches", len(w.terdut.team("payments").Switches), 1)
}
