package testpage

import (
	"context"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

type scratchSwitch struct {
	// posted is set once the switch may exist. Its id stays 0 if the reply was lost.
	posted  bool
	id      int64
	timeout time.Duration
}

func (t *test) createSwitch(ctx context.Context) error {
	created, err := t.client.CreateSwitch(ctx, t.TeamID, terdut.SwitchSettings{
		Name:           t.name,
		Matcher:        "alertname=" + t.name + ",terdut_test=true", // Two terms, so that the comma is tried too.
		TimeoutSeconds: int64(t.SwitchTimeout / time.Second),
		Severity:       t.Severity,
	})
	t.scratch = scratchSwitch{posted: mayHaveApplied(err), id: created.ID, timeout: t.SwitchTimeout}
	if err != nil {
		return fmt.Errorf("cannot make a switch in team %d: %w", t.TeamID, err)
	}
	if created.TimeoutSeconds > 0 { // The server may have a shortest or longest timeout of its own.
		t.scratch.timeout = time.Duration(min(created.TimeoutSeconds, 24*60*60)) * time.Second
	}
	t.step("switch", "", "made the switch %s, with a timeout of %s", t.name, t.scratch.timeout)
	return nil
}

// judgeAssumptions reports an assumption as failed only if no other cause is possible. For example, a switch that never
// fires may have a matcher in the wrong syntax, but the webhook may also belong to another team.
func (t *test) judgeAssumptions() {
	if t.TeamID == 0 || !t.sent {
		return
	}
	fired, opened, alert := t.report.IncidentID != 0, t.seen.heartbeatIncident != 0, t.seen.alert
	gaveUp := !fired && t.report.Outcome == NobodyPaged
	listed := !alert.ReceivedAt.IsZero()
	t.report.Assumptions = []Assumption{
		judge("matcher_syntax", "a matcher is label=value terms with commas", fired && !opened, gaveUp && opened && alert.TeamID == t.TeamID),
		judge("heartbeats_listed", "heartbeats are listed, with their time", listed, !listed && fired && t.seen.allAlerts),
		judge("heartbeat_opens_no_incident", "a heartbeat opens no incident", fired && !opened, fired && opened),
	}
}

func judge(name, text string, held, failed bool) Assumption {
	result := Unknown
	if held {
		result = Held
	} else if failed {
		result = Failed
	}
	return Assumption{name, text, result}
}
