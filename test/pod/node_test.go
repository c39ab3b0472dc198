//go:build pod && linux

package pod

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds each wait. Steps take seconds on an idle machine; this is for one that is far from idle.
const patience = 5 * time.Minute

// run returns what a program printed on standard output.
func run(stdin, program string, args ...string) (string, error) {
	// Longer than patience, so that a program which was given that as its timeout can say what it waited for.
	ctx, cancel := context.WithTimeout(context.Background(), patience+time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), nil
}

// await polls until check returns nil, and fails the test with its last complaint.
func await(t *testing.T, what string, check func() error) {
	t.Helper()
	start := time.Now()
	for err := check(); err != nil; err = check() {
		require.Less(t, time.Since(start), patience, "waiting for %s: %v", what, err)
		time.Sleep(250 * time.Millisecond)
	}
	t.Logf("%s: %s", what, time.Since(start).Round(100*time.Millisecond))
}

// prints is a check that kubectl prints exactly want.
func prints(want string, args ...string) func() error {
	return func() error {
		got, err := run("", "kubectl", args...)
		if err == nil && got != want {
			return fmt.Errorf("kubectl %s printed %q, not %q", strings.Join(args, " "), got, want)
		}
		return err
	}
}

// apply tries until it succeeds, since an API server on a busy machine may time a request out.
func apply(t *testing.T, what, manifest string) {
	t.Helper()
	await(t, what, func() error {
		_, err := run(manifest, "kubectl", "apply", "--server-side", "-f", "-")
		return err
	})
}

// ctr works on the images that the kubelet sees.
func ctr(t *testing.T, args ...string) string {
	t.Helper()
	output, err := run("", "ctr", append([]string{"--namespace", "k8s.io", "images"}, args...)...)
	require.NoError(t, err)
	return output
}

func importImage(t *testing.T, archive string) {
	t.Helper()
	ctr(t, "import", "--snapshotter", "native", archive)
}

// awaitNode returns when the cluster that node.sh starts can run a pod. If the test fails, it logs the cluster's state.
func awaitNode(t *testing.T) {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			logCluster(t)
		}
	})
	await(t, "the API server is ready", prints("ok", "get", "--raw", "/readyz"))
	await(t, "the node is ready", prints("True", "get", "node", "node", "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`))
	importImage(t, "pause.tar")
}

func logCluster(t *testing.T) {
	t.Helper()
	daemons, _ := filepath.Glob("/var/log/*.log") // Only a bad pattern is an error.
	pods, _ := filepath.Glob("/var/log/pods/*/*/*.log")
	for _, file := range append(daemons, pods...) {
		text, err := os.ReadFile(file)
		lines := strings.Split(string(text), "\n")
		logOutput(t, "the end of "+file, strings.Join(lines[max(0, len(lines)-30):], "\n"), err)
	}
	for _, resources := range []string{"events", "nodes,deployments,pods,leases", "terdut"} {
		output, err := run("", "kubectl", "get", resources, "--all-namespaces", "-o", "wide", "--request-timeout", "30s")
		logOutput(t, resources, output, err)
	}
}

func logOutput(t *testing.T, title, output string, err error) {
	t.Helper()
	if err != nil {
		output = err.Error()
	}
	t.Logf("==== %s\n%s", title, output)
}
