// Package testpage pages a team for real, follows the incident, and removes what it made.
//
// All that it makes bears one random name, and it follows and resolves only an incident that bears that name too.
package testpage

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/cmd/terdut-operator/internal/retryafter"
)

const (
	pollInterval = time.Second
	// mostRows is asked of the lists of incidents and alerts. A server may still give fewer.
	mostRows = 1000
)

// Options say how to test.
type Options struct {
	WebhookURL string
	Severity   string
	// Timeout is how long a page may take, from the alert or from the end of the switch's timeout.
	Timeout time.Duration
	// WaitAck, if set, is how long an acknowledgement may take after the first page.
	WaitAck time.Duration
	// TeamID, if set, gets a scratch switch with SwitchTimeout, whose silence is what pages.
	TeamID        int64
	SwitchTimeout time.Duration
	// Progress gets a line for each step as it happens.
	Progress io.Writer
	Clock    clock.Clock
}

// test is one run. It sends one request at a time.
type test struct {
	Options
	client  *terdut.Client
	webhook *terdut.Webhook
	report  Report
	name    string
	alert   terdut.WebhookAlert

	// sent is set once the alert may have arrived.
	sent    bool
	scratch scratchSwitch
	seen    sightings
}

// Run sends a test page. The report is nil if nothing was sent, and an error means that the test could not finish.
// When ctx ends, Run still cleans up before it returns.
func Run(ctx context.Context, config terdut.Config, options Options) (*Report, error) {
	client, err := terdut.New(config)
	if err != nil {
		return nil, err
	}
	webhook, err := client.Webhook(options.WebhookURL)
	if err != nil {
		return nil, err
	}
	// Nobody is woken by a test whose result could not be read.
	err = retryafter.Do(ctx, func() error {
		_, err := client.OpenIncidents(ctx, 1)
		return err
	})
	err = cmp.Or(context.Cause(ctx), err)
	if err != nil {
		return nil, fmt.Errorf("nothing was sent: %w", err)
	}

	t := &test{Options: options, client: client, webhook: webhook, report: Report{Steps: []Step{}, Left: []string{}}}
	t.composeAlert()
	if err = t.page(ctx); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		t.conclude(Unfinished, "The test did not finish: %v", err)
	}
	t.judgeAssumptions()
	t.cleanUp(context.WithoutCancel(ctx))
	return &t.report, err
}

func (t *test) composeAlert() {
	random := make([]byte, 8)
	_, _ = rand.Read(random) // It never fails.
	fingerprint := hex.EncodeToString(random)
	t.name = "terdut-operator-test-page-" + fingerprint[:8]
	t.alert = terdut.WebhookAlert{
		GroupKey:    fmt.Sprintf("{}:{alertname=%q}", t.name),
		GroupLabels: map[string]string{"alertname": t.name},
		Fingerprint: fingerprint,
		Labels:      map[string]string{"alertname": t.name, "severity": t.Severity, "terdut_test": "true"},
		Annotations: map[string]string{"summary": "This is a test page from terdut-operator. Nothing is wrong."},
		StartsAt:    t.Clock.Now(),
	}
}

func (t *test) page(ctx context.Context) error {
	what := "the test alert"
	if t.TeamID != 0 {
		if err := t.createSwitch(ctx); err != nil {
			return err
		}
		what = "one heartbeat"
	}
	err := write(ctx, func(ctx context.Context) error { return t.webhook.Send(ctx, t.alert) })
	t.sent = mayHaveApplied(err)
	if err != nil {
		return err
	}
	t.step("sent", "", "sent %s, %s", what, t.name)

	deadline := t.Clock.Now().Add(t.scratch.timeout + t.Timeout)
	found, err := t.poll(ctx, &deadline, t.findIncident)
	if err != nil {
		return err
	}
	if !found {
		t.conclude(NobodyPaged, "No incident of the test was seen within %s. %s", t.scratch.timeout+t.Timeout, t.whyNoIncident())
		return nil
	}
	t.step("incident", "", "found incident %d", t.report.IncidentID)
	return t.follow(ctx, deadline)
}

// poll looks until look is done or the deadline, which look may move, has passed. It waits out a fault that may pass,
// but gives it if it lasts to the end, since nothing can then be said of the page.
func (t *test) poll(ctx context.Context, deadline *time.Time, look func(context.Context) (done bool, _ error)) (bool, error) {
	for ctx.Err() == nil {
		done, err := look(ctx)
		left := deadline.Sub(t.Clock.Now())
		if done || left <= 0 || err != nil && !mayPass(err) {
			return done, err
		}
		select {
		case <-t.Clock.After(min(left, pollInterval)):
		case <-ctx.Done():
		}
	}
	return false, ctx.Err()
}

// write is not begun once ctx has ended, and is never cut short, or it could land after the cleanup.
func write(ctx context.Context, do func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return retryafter.Do(ctx, func() error { return do(context.WithoutCancel(ctx)) })
}

func mayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return err == nil || ok && failure.MayHaveApplied
}

func mayPass(err error) bool {
	return terdut.KindOf(err) == terdut.Failed || terdut.KindOf(err) == terdut.Unreachable
}
