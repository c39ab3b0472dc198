package testpage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// cleanUp deletes the switch, and resolves the alert and its incidents. It looks for the switch's incident before the
// deletion, which may close the incident, and again after it, since the switch can fire until it is gone.
func (t *test) cleanUp(ctx context.Context) {
	if t.scratch.posted {
		if t.sent && t.report.IncidentID == 0 {
			_, _ = t.findIncident(ctx) // The second look reports a fault.
		}
		if err := t.retry(ctx, t.deleteSwitch); err != nil {
			t.leave(err, "the switch %s in team %d, if it exists, and any incident that it opens", t.name, t.TeamID)
		}
	}
	if !t.sent {
		return
	}
	if t.report.IncidentID == 0 {
		_, err := t.findIncident(ctx)
		// Resolving the alert closes the alert's incident, even an unseen one. It does not close a switch's incident.
		if t.TeamID != 0 && t.report.IncidentID == 0 && t.elapsed() >= t.scratch.timeout {
			t.leave(err, "the incident of the switch %s, if one opened unseen", t.name)
		}
	}

	t.alert.EndsAt = t.Clock.Now()
	if err := t.retry(ctx, func(ctx context.Context) error { return t.webhook.Send(ctx, t.alert) }); err != nil {
		if len(t.seen.incidents) == 0 {
			t.leave(err, "the alert %s and its incident, if they exist", t.name)
		} else {
			t.step("cleanup", "", "could not resolve the alert, which is left to expire: %v", err)
		}
	} else {
		t.step("cleanup", "", "resolved the alert")
		if t.unanswered && t.seen.alert.ID == 0 && len(t.seen.incidents) == 0 {
			t.leave(nil, "any incident that the alert %s opens; the webhook did not answer, so it may still arrive", t.name)
		}
	}
	for _, id := range t.seen.incidents {
		if err := t.retry(ctx, func(ctx context.Context) error { return t.resolve(ctx, id) }); err != nil {
			t.leave(err, "incident %d", id)
		} else {
			t.step("cleanup", "", "resolved incident %d", id)
		}
	}
}

// retry tries a step of the cleanup a few times. Every such step can safely be repeated.
func (t *test) retry(ctx context.Context, do func(context.Context) error) error {
	deadline := t.Clock.Now().Add(3 * pollInterval)
	_, err := t.poll(ctx, &deadline, func(ctx context.Context) (bool, error) {
		err := do(ctx)
		return err == nil, err
	})
	return err
}

func (t *test) deleteSwitch(ctx context.Context) error {
	if t.scratch.id == 0 {
		switches, err := t.client.Switches(ctx, t.TeamID)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(switches, func(s terdut.Switch) bool { return s.Name == t.name })
		if i < 0 {
			return errors.New("it is not listed, but may yet appear")
		}
		t.scratch.id = switches[i].ID
	}
	if err := t.client.DeleteSwitch(ctx, t.TeamID, t.scratch.id); err != nil && terdut.KindOf(err) != terdut.NotFound {
		return err
	}
	t.step("cleanup", "", "deleted the switch")
	return nil
}

func (t *test) resolve(ctx context.Context, id int64) error {
	err := t.client.ResolveIncident(ctx, id)
	if err == nil || terdut.KindOf(err) == terdut.Taken {
		return nil
	}
	// The API key may lack the right to resolve incidents. That is fine if resolving the alert has closed the incident.
	if incident, _ := t.client.Incident(ctx, id); incident.Status == terdut.EventResolved {
		return nil
	}
	return err
}

func (t *test) leave(cause error, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	if cause != nil {
		what += ": " + cause.Error()
	}
	t.report.Left = append(t.report.Left, what)
}
