package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const binariesScript = "hack/sandbox-binaries.sh"

// Path returns the absolute path of a file, given relative to the top of the checkout that holds the working directory.
func Path(relative string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, binariesScript)); err == nil {
			return filepath.Join(dir, relative), nil
		}
	}
	return "", errors.New("the sandbox needs the working directory to be inside a checkout of terdut-operator")
}

// Tool returns the path of bin/<name>, such as helm or alertmanager, which make builds if it is missing or stale.
func Tool(ctx context.Context, name string) (string, error) {
	target := "bin/" + name
	if _, err := once(ctx, "make", "-s", target); err != nil {
		return "", err
	}
	return Path(target)
}

// BuildOperator returns the path of the operator binary, which is built on the first call. The build inherits GOFLAGS,
// CGO_ENABLED and the race detector, so it reuses the packages that were compiled for this program.
func BuildOperator(ctx context.Context) (string, error) {
	target, flags := "bin/sandbox/terdut-operator", []string{}
	if raceEnabled() {
		target, flags = "bin/sandbox/race/terdut-operator", []string{"-race"}
	}
	if _, err := once(ctx, "hack/build.sh", append(flags, "-tags", "sandbox", "-o", target, "./cmd/terdut-operator")...); err != nil {
		return "", err
	}
	return Path(target)
}

// raceEnabled is whether this program was built with the race detector.
func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// findBinaries returns the directory of kube-apiserver, etcd and kubectl.
func findBinaries(ctx context.Context) (string, error) {
	return once(ctx, binariesScript)
}

// outputs holds what each successful call of once printed, by command line.
var outputs sync.Map

// once runs a command at the top of the checkout, unless this program has run it before, and returns its output.
// Progress and complaints go to standard error.
func once(ctx context.Context, name string, args ...string) (string, error) {
	line := strings.Join(append([]string{name}, args...), " ")
	if output, done := outputs.Load(line); done {
		return output.(string), nil
	}
	lock, err := lockBuilds(ctx)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if output, done := outputs.Load(line); done {
		return output.(string), nil
	}

	cmd := exec.CommandContext(ctx, name, args...)
	if cmd.Dir, err = Path("."); err != nil {
		return "", err
	}
	var stdout bytes.Buffer
	var stderr logBuffer
	cmd.Stdout, cmd.Stderr = &stdout, io.MultiWriter(os.Stderr, &stderr)
	// SIGTERM lets make and go stop their own children.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", line, errors.Join(err, ctx.Err()), stderr.tail())
	}
	output := strings.TrimSpace(stdout.String())
	outputs.Store(line, output)
	return output, nil
}

// lockBuilds keeps test packages, which are separate programs, from writing the same file at once. Closing the file
// releases the lock.
func lockBuilds(ctx context.Context) (*os.File, error) {
	path, err := Path("bin/.lock")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	err = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), file.Close())
	}
	return file, nil
}
