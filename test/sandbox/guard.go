package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// guardScript waits for its input to close, which the kernel sees to however the parent ends. Renaming the registry
// makes any process that is only just starting fail to register, and so exit. A killed process may still be writing
// while its directory is removed, hence the retries.
const guardScript = `
read -r _
mv "$1/pids" "$1/killed"
for file in "$1"/killed/*; do kill -KILL "$(cat "$file")"; done 2>/dev/null
for _ in 1 2 3 4 5; do rm -rf "$1" 2>/dev/null && exit; sleep 1; done
exit 1
`

// guard is a shell that outlives this program just long enough to kill what it started and remove its files. Linux's
// parent-death signal would not do: macOS lacks it, and envtest cannot be asked to set it.
type guard struct {
	dir  string
	stop func() error
}

func startGuard() (*guard, error) {
	dir, err := os.MkdirTemp("", "terdut-sandbox-")
	if err != nil {
		return nil, err
	}
	g := &guard{dir: dir}
	if err := g.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox's guard: %w", err), os.RemoveAll(dir))
	}
	return g, nil
}

func (g *guard) start() error {
	if err := os.Mkdir(g.registry(), 0o700); err != nil {
		return err
	}
	shell := exec.Command("/bin/sh", "-c", guardScript, "guard", g.dir) //nolint:noctx // Nothing may cancel the guard.
	shell.SysProcAttr = ownProcessGroup()
	lifeline, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	g.stop = sync.OnceValue(func() error {
		if err := errors.Join(lifeline.Close(), shell.Wait()); err != nil {
			return fmt.Errorf("removing the sandbox in %s: %w", g.dir, err)
		}
		return nil
	})
	return shell.Start()
}

// registry holds a file for each guarded process, with its id.
func (g *guard) registry() string {
	return filepath.Join(g.dir, "pids")
}

// command prepares a program that registers itself as it starts. Call release when it has ended.
func (g *guard) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	const register = `echo $$ >"$0/$$" && exec "$@"`
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", register, g.registry(), path}, args...)...)
	cmd.SysProcAttr = ownProcessGroup()
	return cmd
}

// release forgets a command that has ended, as its id may be given to a stranger.
func (g *guard) release(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = os.Remove(filepath.Join(g.registry(), strconv.Itoa(cmd.Process.Pid))) // It may have died unregistered.
	}
}

// launcher writes a script that stands in for a program which envtest starts. Each run replaces the last one's id.
func (g *guard) launcher(path string) (string, error) {
	name := filepath.Base(path)
	launcher := filepath.Join(g.dir, name+".sh")
	script := fmt.Sprintf("#!/bin/sh\necho $$ >%s && exec %s \"$@\"\n", quote(filepath.Join(g.registry(), name)), quote(path))

	// A child forked while the file is open would inherit it, and running it would fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return launcher, os.WriteFile(launcher, []byte(script), 0o700)
}

// kill ends the last run of a launcher.
func (g *guard) kill(name string) error {
	pid, err := g.pid(name)
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

func (g *guard) pid(name string) (int, error) {
	text, err := os.ReadFile(filepath.Join(g.registry(), name))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// ownProcessGroup keeps Ctrl-C from a child, so that the parent decides the order in which things stop.
func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

func quote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
