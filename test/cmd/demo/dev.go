package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

const instructions = `
A local cluster, a fake Terdut and the operator are running. The examples 00 to 03 in
manifests/examples are applied: the team platform has ada on call, and a dead man's switch.

Leave this terminal open, and paste these lines into another one. They put kubectl and
terdut-operator on your PATH, and give them the cluster, Terdut's address and its API key:

  %s

Look around, and then page whoever is on call:

  kubectl get terdut
  terdut-operator test-page

No phone rings here. Each page appears below instead, on a line that starts with PAGE.

Next, open docs/tour.md. It lets the switch fire, adds a second team, takes someone off a
rotation, and shows how to allow a plan that is blocked.

Pages and the operator's log follow. Ctrl-C stops everything, and keeps nothing.

`

func runDev(ctx context.Context) (err error) {
	dev, err := playground.StartDev(ctx, os.Stdout)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Stop()) }()

	fmt.Printf(instructions, strings.Join(dev.Exports, "\n  "))
	return follow(ctx, dev.Playground)
}

// follow prints what the operator logs from now on, and each page that Terdut sends, until Ctrl-C.
func follow(ctx context.Context, p *playground.Playground) error {
	rung := phones{}
	for shown := len(p.Operator.Log()); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-p.Operator.Exited():
			return p.OperatorGone()
		case <-time.After(200 * time.Millisecond):
			news := p.Operator.Log()[shown:]
			shown += len(news)
			fmt.Print(news, rung.newPages(p.Terdut.Snapshot().Incidents, time.Now()))
		}
	}
}

// phones stands in for people's phones. It counts the pages that have been shown, by the id of their incident.
type phones map[int64]int

// newPages gives a line for each page that has been sent since the last call.
func (p phones) newPages(incidents []faketerdut.Incident, now time.Time) string {
	var lines strings.Builder
	for _, incident := range incidents {
		// The ladder stops when someone answers, or the incident is over.
		until := cmp.Or(incident.AcknowledgedAt, incident.ResolvedAt, now)
		for _, page := range incident.Pages[p[incident.ID]:] {
			if incident.OpenedAt.Add(page.After).After(until) {
				break
			}
			p[incident.ID]++
			if page.Topic != "" {
				fmt.Fprintf(&lines, "PAGE for %s, on the ntfy topic %s: %q\n",
					cmp.Or(page.Username, "the team"), page.Topic, incident.Title)
			}
		}
	}
	return lines.String()
}
