// Command demo shows the operator at work on a local API server and the fake Terdut. With -dev it leaves them running.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// The quick start.
const (
	firstSwitch = "manifests/examples/01-first-switch.yaml"
	paging      = "manifests/examples/02-paging.yaml"
	webhook     = "manifests/examples/03-webhook.yaml"
)

// What those files make.
const (
	namespace     = "default"
	teamName      = "platform"
	switchName    = "default/prometheus"
	webhookSecret = "alertmanager-webhook"
)

// watchdog is what an Alertmanager would post to feed the switch.
const watchdog = `{"alerts":[{"status":"firing","labels":{"alertname":"Watchdog"}}]}`

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	dev := flag.Bool("dev", false, "leave everything running until Ctrl-C, to play with")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(exitUsage)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second Ctrl-C ends the program at once, and leaves the cleaning up to the sandbox's guard.
	context.AfterFunc(ctx, stop)

	run := runStory
	if *dev {
		run = runDev
	}
	switch err := run(ctx); {
	case err != nil && ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "\nInterrupted.")
		os.Exit(exitInterrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, "\nFAILED:", err)
		os.Exit(exitFailed)
	}
}
