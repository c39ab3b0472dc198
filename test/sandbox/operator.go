package sandbox

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Operator is a running `terdut-operator run`.
type Operator struct {
	*Process
	// URL is where it serves /metrics, /healthz and /readyz.
	URL string
}

// StartOperator runs the operator under the shipped ServiceAccount and waits for /readyz. It is built with the race
// detector if this program was, and then exits with code 66 at the first race.
func (c *Cluster) StartOperator(ctx context.Context, flags ...string) (*Operator, error) {
	return c.StartOperatorWith(ctx, Command{Args: flags})
}

// StartOperatorWith is StartOperator with a binary, an environment or an output of the caller's choice. Args are flags
// of `run`, and win over the sandbox's own; leave --listen to the sandbox.
func (c *Cluster) StartOperatorWith(ctx context.Context, command Command) (*Operator, error) {
	if c.OperatorKubeconfig == "" && !slices.Contains(command.Args, "--kubeconfig") {
		return nil, errors.New("the cluster was started without the install, so the operator needs a --kubeconfig")
	}
	if command.Path == "" {
		var err error
		if command.Path, err = BuildOperator(ctx); err != nil {
			return nil, err
		}
	}
	// Another program can take a free port before the operator gets to it.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		operator, err := c.startOperator(ctx, command)
		if err == nil || attempt == attempts || !strings.Contains(err.Error(), "address already in use") {
			return operator, err
		}
	}
}

func (c *Cluster) startOperator(ctx context.Context, command Command) (*Operator, error) {
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	run := []string{"run", "--kubeconfig", c.OperatorKubeconfig, "--namespace", Namespace, "--listen", address}
	command.Args = append(run, command.Args...)
	command.Env = append([]string{"GORACE=halt_on_error=1 atexit_sleep_ms=0"}, command.Env...)
	process, err := c.StartProcess(command)
	if err != nil {
		return nil, err
	}
	operator := &Operator{Process: process, URL: "http://" + address}
	if err := process.AwaitURL(ctx, operator.URL+"/readyz"); err != nil {
		process.Kill()
		return nil, err
	}
	return operator, nil
}

// Metrics returns /metrics, in Prometheus's text format.
func (o *Operator) Metrics(ctx context.Context) (string, error) {
	return get(ctx, o.URL+"/metrics")
}
