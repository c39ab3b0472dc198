package sandbox_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// asParent makes the test binary play a program that has started a sandbox and never stops it.
const asParent = "SANDBOX_TEST_AS_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(asParent) == "" {
		os.Exit(m.Run())
	}
	if err := playParent(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func playParent() error {
	cluster, err := sandbox.Start(context.Background(), sandbox.Options{WithoutCRDs: true, WithoutInstall: true})
	if err != nil {
		return err
	}
	fmt.Println(cluster.Dir())
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func TestNothingOutlivesItsParent(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			parent := exec.CommandContext(t.Context(), os.Args[0])
			parent.Env = append(os.Environ(), asParent+"=1")
			parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			parent.Stderr = os.Stderr
			_, err := parent.StdinPipe()
			require.NoError(t, err)
			stdout, err := parent.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, parent.Start())
			line, err := bufio.NewReader(stdout).ReadString('\n')
			require.NoError(t, err)
			dir := strings.TrimSpace(line)
			require.Contains(t, processesIn(t, dir), "kube-apiserver")

			// To the whole group, as a terminal sends Ctrl-C.
			require.NoError(t, syscall.Kill(-parent.Process.Pid, signal))
			require.Error(t, parent.Wait())

			requireGone(t, dir)
		})
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster, err := sandbox.Start(ctx, sandbox.Options{WithMonitoringCRDs: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	ada, err := cluster.AddUser("ada")
	require.NoError(t, err)

	t.Run("a new user may do nothing", func(t *testing.T) {
		_, err := cluster.Kubectl(ctx, "", "--kubeconfig", ada.Kubeconfig, "get", "secrets")
		require.ErrorContains(t, err, `User "ada" cannot list`)
	})

	t.Run("prometheus-operator's kinds are served", func(t *testing.T) {
		served, err := cluster.Kubectl(ctx, "", "api-resources", "--api-group=monitoring.coreos.com", "-o", "name")
		require.NoError(t, err)
		require.Len(t, strings.Fields(served), 3)
	})

	t.Run("data and credentials survive a restart", func(t *testing.T) {
		_, err := cluster.Kubectl(ctx, "", "create", "configmap", "kept")
		require.NoError(t, err)
		before := processesIn(t, cluster.Dir())

		require.NoError(t, cluster.RestartAPIServer(ctx))

		require.NotEqual(t, before, processesIn(t, cluster.Dir()))
		_, err = cluster.Kubectl(ctx, "", "get", "configmap", "kept")
		require.NoError(t, err)
		for kubeconfig, want := range map[string]string{
			ada.Kubeconfig:             "ada",
			cluster.OperatorKubeconfig: "system:serviceaccount:terdut-system:terdut-operator",
		} {
			name, err := cluster.Kubectl(ctx, "", "--kubeconfig", kubeconfig,
				"auth", "whoami", "-o", "jsonpath={.status.userInfo.username}")
			require.NoError(t, err)
			require.Equal(t, want, name)
		}
	})

	t.Run("a process that dies is reported with its log", func(t *testing.T) {
		process, err := cluster.StartProcess(sandbox.Command{Path: "sh", Args: []string{"-c", "echo last words; exit 3"}})
		require.NoError(t, err)
		address, err := sandbox.FreeAddress(ctx)
		require.NoError(t, err)
		require.ErrorContains(t, process.AwaitURL(ctx, "http://"+address), "last words")
		code, err := process.Stop()
		require.NoError(t, err)
		require.Equal(t, 3, code)
	})

	t.Run("stopping ends what still runs", func(t *testing.T) {
		process, err := cluster.StartProcess(sandbox.Command{Path: "tail", Args: []string{"-f", cluster.Kubeconfig}})
		require.NoError(t, err)
		require.NoError(t, cluster.Stop())
		<-process.Exited()
		requireGone(t, cluster.Dir())
	})
}

func TestMissingBinaryIsNamed(t *testing.T) {
	t.Parallel()
	assets := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(assets, "kube-apiserver"), nil, 0o700))
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), asParent+"=1", "KUBEBUILDER_ASSETS="+assets)

	output, err := parent.CombinedOutput()

	require.Error(t, err)
	require.Contains(t, string(output), assets+" has no etcd; correct or unset KUBEBUILDER_ASSETS")
}

func requireGone(t *testing.T, dir string) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		assert.Empty(collect, processesIn(collect, dir))
		assert.NoDirExists(collect, dir)
	}, time.Minute, 50*time.Millisecond)
}

// processesIn lists the processes whose command line mentions dir, as all of a sandbox's do.
func processesIn(t require.TestingT, dir string) string {
	all, err := exec.CommandContext(context.Background(), "ps", "-A", "-ww", "-o", "pid=,args=").Output()
	require.NoError(t, err)
	var found strings.Builder
	for line := range strings.Lines(string(all)) {
		if strings.Contains(line, dir) {
			found.WriteString(line)
		}
	}
	return found.String()
}
