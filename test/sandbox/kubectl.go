package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// KubectlPath is the kubectl that came with the API server.
func (c *Cluster) KubectlPath() string {
	return c.binary("kubectl")
}

// Kubectl runs kubectl as an administrator, at the top of the checkout, and returns its standard output. An error holds
// what it printed on standard error. To be someone else, pass --kubeconfig or --as.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	return c.Run(ctx, stdin, c.KubectlPath(), args...)
}

// Run is Kubectl for any program, such as helm.
func (c *Cluster) Run(ctx context.Context, stdin, path string, args ...string) (string, error) {
	cmd, err := c.command(ctx, path, args...)
	if err != nil {
		return "", err
	}
	defer c.guard.release(cmd)
	if cmd.Dir, err = Path("."); err != nil {
		return "", err
	}
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		line := filepath.Base(path) + " " + strings.Join(args, " ")
		return stdout.String(), fmt.Errorf("%s: %w: %s", line, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}
