// Package testpage pages a team for real, follows the incident, and removes what it made.
//
// Everything that a test makes has the same random name. A test resolves an incident only if the incident holds no
// real alert.
package testpage

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"k8s.io/utils/clock"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	pollInterval = time.Second
	// mostRows is the limit with which incidents and alerts are listed. A server may have a lower limit of its own.
	mostRows = 1000
)

// Options say how to test.
type Options struct {
	// If Alertmanager is set, the alert goes there, with Labels. Otherwise it goes to WebhookURL, with Severity.
	WebhookURL   string
	Severity     string
	Alertmanager *Alertmanager
	Labels       map[string]string
	// Timeout is how long a page may take, from the alert or from the end of the switch's timeout.
	Timeout time.Duration
	// WaitAck, if set, is how long an acknowledgement may take after the first page.
	WaitAck time.Duration
	// If TeamID is set, the test makes a switch with SwitchTimeout in that team. The alert is then the switch's only
	// heartbeat, and the page comes when the switch times out.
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
	// printable makes a server's text safe to show.
	printable func(string) string
	report    Report
	name      string
	alert     terdut.WebhookAlert

	// sent is set once the alert may have arrived.
	sent bool
	// unanswered is set if the webhook gave no clear reply, so that the alert may arrive at any later time.
	unanswered bool
	scratch    scratchSwitch
	seen       sightings
}

// way is how the alert gets to Terdut. A test sends it to the webhook, and a routeTest through Alertmanager's routes.
type way interface {
	// prepare tries the reads that the test needs, so that nobody is woken by a test whose result could not be read.
	prepare(context.Context) error
	page(context.Context) error
	cleanUp(context.Context)
}

// Run sends a test page. The report is nil if nothing was sent, and an error means that the test could not finish.
// When ctx ends, Run still cleans up before it returns.
func Run(ctx context.Context, config terdut.Config, options Options) (*Report, error) {
	config.Patient = true
	client, err := terdut.New(config)
	if err != nil {
		return nil, err
	}
	t := &test{Options: options, client: client, printable: client.Printable}
	t.report = Report{Steps: []Step{}, Left: []string{}}
	t.composeAlert()
	var way way = t
	if t.Alertmanager != nil {
		way = &routeTest{test: t}
	} else if err := t.useWebhook(); err != nil {
		return nil, err
	}
	err = way.prepare(ctx)
	if err != nil || ctx.Err() != nil {
		return nil, fmt.Errorf("nothing was sent: %w", cmp.Or(context.Cause(ctx), err))
	}

	t.alert.StartsAt = t.Clock.Now()
	if err = way.page(ctx); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		t.conclude(Unfinished, "The test did not finish: %v", err)
	}
	t.judgeAssumptions()
	way.cleanUp(context.WithoutCancel(ctx))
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
		Labels:      map[string]string{"alertname": t.name, "terdut_test": "true"},
		Annotations: map[string]string{"summary": "This is a test page from terdut-operator. Nothing is wrong."},
	}
	maps.Copy(t.alert.Labels, t.Labels)
}

func (t *test) useWebhook() (err error) {
	if t.webhook, err = t.client.Webhook(t.WebhookURL); err != nil {
		return err
	}
	t.printable, t.alert.Labels["severity"] = t.webhook.Printable, t.Severity
	return nil
}

func (t *test) prepare(ctx context.Context) error {
	_, err := t.client.OpenIncidents(ctx, 1)
	return err
}

func (t *test) page(ctx context.Context) error {
	what := "the test alert"
	if t.TeamID != 0 {
		if err := t.createSwitch(ctx); err != nil {
			return err
		}
		what = "one heartbeat"
	}
	err := t.webhook.Send(ctx, t.alert)
	t.sent = mayHaveApplied(err)
	if err != nil {
		t.unanswered = t.sent
		return err
	}
	t.step("sent", "", "sent %s, %s", what, t.name)

	deadline := t.Clock.Now().Add(t.scratch.timeout + t.Timeout)
	found, err := t.poll(ctx, &deadline, t.findIncident)
	if err != nil {
		return err
	}
	if !found {
		t.conclude(NobodyPaged, "No incident of the test was seen within %s. %s",
			t.scratch.timeout+t.Timeout, t.whyNoIncident())
		return nil
	}
	t.step("incident", "", "found incident %d", t.report.IncidentID)
	return t.follow(ctx, deadline)
}

// poll calls look until look returns true or the deadline has passed. look may move the deadline. After an error that
// may pass, such as a 503, poll tries again. If the last try failed too, poll returns the error.
func (t *test) poll(ctx context.Context, deadline *time.Time, look func(context.Context) (bool, error)) (bool, error) {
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

func mayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*terdut.Error](err)
	return err == nil || ok && failure.MayHaveApplied || alertmanagerMayPass(err)
}

func mayPass(err error) bool {
	return terdut.KindOf(err) == terdut.Failed || terdut.KindOf(err) == terdut.Unreachable || alertmanagerMayPass(err)
}
