package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// stopTimeout is how long a process has to end after SIGTERM.
const stopTimeout = time.Minute

// Command describes a program to run beside the cluster.
type Command struct {
	Path string
	Args []string
	// Env is added to this program's environment, in which KUBECONFIG is the cluster's.
	Env []string
	// Output, if set, also receives what the program prints.
	Output io.Writer
}

// Process is a program that ends with its cluster, at the latest.
type Process struct {
	name   string
	cmd    *exec.Cmd
	log    logBuffer
	exited chan struct{}
}

// StartProcess starts a program and does not wait for it.
func (c *Cluster) StartProcess(command Command) (*Process, error) {
	cmd, err := c.command(context.Background(), command.Path, command.Args...)
	if err != nil {
		return nil, err
	}
	p := &Process{name: filepath.Base(command.Path), cmd: cmd, exited: make(chan struct{})}
	cmd.Env = append(cmd.Env, command.Env...)
	cmd.Stdout = &p.log
	if command.Output != nil {
		cmd.Stdout = io.MultiWriter(&p.log, command.Output)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", p.name, err)
	}
	go func() {
		_ = cmd.Wait() // The outcome is kept in cmd.ProcessState.
		c.guard.release(cmd)
		close(p.exited)
	}()
	return p, nil
}

// command prepares a guarded program that can find no cluster but this one.
func (c *Cluster) command(ctx context.Context, path string, args ...string) (*exec.Cmd, error) {
	// The guard's shell would start without complaint, and only then miss the program.
	if _, err := exec.LookPath(path); err != nil {
		return nil, err
	}
	cmd := c.guard.command(ctx, path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "KUBE") || strings.HasPrefix(variable, "HELM_")
	})
	cmd.Env = append(cmd.Env, "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.Dir(), "cache"), "KUBERC=off")
	return cmd, nil
}

// PID is the id of the program itself.
func (p *Process) PID() int {
	return p.cmd.Process.Pid
}

// Log is what the program has printed so far, on both streams.
func (p *Process) Log() string {
	return p.log.String()
}

// Exited is closed when the program has ended.
func (p *Process) Exited() <-chan struct{} {
	return p.exited
}

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal os.Signal) error {
	return p.cmd.Process.Signal(signal)
}

// Wait returns the exit code once the program has ended: -1 if a signal ended it.
func (p *Process) Wait(ctx context.Context) (int, error) {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return -1, fmt.Errorf("%s is still running: %w\n%s", p.name, ctx.Err(), p.log.tail())
	}
}

// Stop sends SIGTERM and returns the exit code. A program that does not end is killed, and that is the only error.
func (p *Process) Stop() (int, error) {
	defer p.Kill()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	_ = p.Signal(syscall.SIGTERM) // It fails only if the program has ended already.
	return p.Wait(ctx)
}

// Kill ends the program as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.Signal(syscall.SIGKILL) // It fails only if the program has ended already.
	<-p.exited
}

// AwaitURL waits until the URL answers 200. It fails at once, with the end of the log, if the program exits.
func (p *Process) AwaitURL(ctx context.Context, url string) error {
	return p.await(ctx, func(ctx context.Context) error {
		_, err := get(ctx, url)
		return err
	})
}

func (p *Process) await(ctx context.Context, ready func(context.Context) error) error {
	err := await(ctx, p.name, func(ctx context.Context) error {
		select {
		case <-p.exited:
			return fmt.Errorf("%w (%s)", errExited, p.cmd.ProcessState)
		default:
			return ready(ctx)
		}
	})
	if err != nil {
		return fmt.Errorf("%w\n%s", err, p.log.tail())
	}
	return nil
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return string(body), nil
}

// givenAddresses keeps one address from going to two programs before either has begun to listen.
var givenAddresses sync.Map

// FreeAddress returns a loopback host:port on which nothing listens.
func FreeAddress(ctx context.Context) (string, error) {
	for {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", fmt.Errorf("finding a free port: %w", err)
		}
		address := listener.Addr().String()
		if err := listener.Close(); err != nil {
			return "", err
		}
		if _, given := givenAddresses.LoadOrStore(address, true); !given {
			time.AfterFunc(startTimeout, func() { givenAddresses.Delete(address) })
			return address, nil
		}
	}
}
