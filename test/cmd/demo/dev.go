package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/terdut-operator/terdut-operator/test/playground"
)

const devResync = 5 * time.Second

const instructions = `
Examples 01 to 03 are applied and Ready. Paste this into another terminal:

  export KUBECONFIG=%[1]s
  export PATH=%[2]s:"$PATH"
  export TERDUT_ENDPOINT=%[3]s TERDUT_API_KEY=%[4]s
  export TERDUT_WEBHOOK_URL=%[5]s

That directory holds kubectl and terdut-operator. Look around, and apply the other examples:

  kubectl get terdut
  kubectl apply -f manifests/examples
  terdut-operator check --endpoint "$TERDUT_ENDPOINT"

Send one heartbeat, and see the switch turn Active:

  curl "$TERDUT_WEBHOOK_URL" -d '%[6]s'
  kubectl wait --for=condition=Active tddms/prometheus --timeout=2m

Page whoever is on call:

  terdut-operator test-page --endpoint "$TERDUT_ENDPOINT"

Shorten the timeout, and see the incident that opens when it has passed without another:

  kubectl patch tddms prometheus --type=merge -p '{"spec":{"timeout":"10s"}}'
  sleep 11; curl -H "Authorization: Bearer $TERDUT_API_KEY" "$TERDUT_ENDPOINT/api/incidents"

The operator reaches the fake Terdut as %[7]s, and checks for drift every %[8]s.
Its log follows. Ctrl-C stops everything, and keeps nothing.

`

func runDev(ctx context.Context) (err error) {
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: devResync, WithMonitoringCRDs: true, Progress: os.Stdout})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Stop()) }()

	if err := p.Apply(ctx, firstSwitch, paging, webhook); err != nil {
		return err
	}
	url, err := p.Webhook(ctx, namespace, webhookSecret)
	if err != nil {
		return err
	}
	tools, err := linkTools(p)
	if err != nil {
		return err
	}
	fmt.Printf(instructions, p.Kubeconfig, tools, p.Endpoint(), playground.APIKey, url, watchdog, playground.ExampleEndpoint, devResync)
	return follow(ctx, p)
}

// linkTools makes a directory for PATH. The one that holds kubectl may have much else that would hide the user's own.
func linkTools(p *playground.Playground) (string, error) {
	dir := filepath.Join(p.Dir(), "bin")
	return dir, errors.Join(
		os.Mkdir(dir, 0o700),
		os.Symlink(p.KubectlPath(), filepath.Join(dir, "kubectl")),
		os.Symlink(p.Binary, filepath.Join(dir, "terdut-operator")),
	)
}

// follow prints what the operator logs from now on, until Ctrl-C.
func follow(ctx context.Context, p *playground.Playground) error {
	for shown := len(p.Operator.Log()); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-p.Operator.Exited():
			return p.OperatorGone()
		case <-time.After(200 * time.Millisecond):
			news := p.Operator.Log()[shown:]
			fmt.Print(news)
			shown += len(news)
		}
	}
}
