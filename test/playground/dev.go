package playground

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// DevResync is how often the operator of `make dev` checks for drift.
const DevResync = 5 * time.Second

// Dev is what `make dev` leaves running: a playground in which the examples 01 to 03 are Ready.
type Dev struct {
	*Playground
	// Exports holds the lines that point a shell at the playground, and put kubectl and terdut-operator on its PATH.
	Exports []string
}

// StartDev starts what `make dev` does. The context bounds only the start; Stop ends it.
func StartDev(ctx context.Context, progress io.Writer) (*Dev, error) {
	p, err := Start(ctx, Options{ResyncInterval: DevResync, WithMonitoringCRDs: true, Progress: progress})
	if err != nil {
		return nil, err
	}
	dev := &Dev{Playground: p}
	if err := dev.setUp(ctx); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return dev, nil
}

func (d *Dev) setUp(ctx context.Context) error {
	err := d.Apply(ctx, examples+"01-first-switch.yaml", examples+"02-paging.yaml", examples+"03-webhook.yaml")
	if err != nil {
		return err
	}
	// The team hears of its schedule, webhook and switch a moment after they are Ready.
	settled := []string{"condition=Active", "jsonpath={.status.onCall}=ada", "jsonpath={.status.switches}=0/1"}
	for _, state := range settled {
		_, err := d.Kubectl(ctx, "", "wait", "terdutteam/platform", "--for", state, "--timeout", Patience.String())
		if err != nil {
			return err
		}
	}
	webhook, err := d.Webhook(ctx, "default", "alertmanager-webhook")
	if err != nil {
		return err
	}
	// kubectl's own directory may hold much else, which would hide the user's own programs.
	tools := filepath.Join(d.Dir(), "bin")
	d.Exports = []string{
		"export KUBECONFIG=" + d.Kubeconfig,
		fmt.Sprintf(`export PATH=%s:"$PATH"`, tools),
		fmt.Sprintf("export TERDUT_ENDPOINT=%s TERDUT_API_KEY=%s", d.Endpoint(), APIKey),
		"export TERDUT_WEBHOOK_URL=" + webhook,
	}
	return errors.Join(
		os.Mkdir(tools, 0o700),
		os.Symlink(d.KubectlPath(), filepath.Join(tools, "kubectl")),
		os.Symlink(d.Binary, filepath.Join(tools, "terdut-operator")),
	)
}
