package testpage_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/testpage"
)

func TestThePageIsFollowedAmongOtherIncidents(t *testing.T) {
	f := newFixture(t)
	f.Inject(faketerdut.Fault{Route: webhookRoute, Times: 1, Hook: func() {
		f.Edit(func(s *faketerdut.State) { s.Incidents = append(s.Incidents, realIncident) })
	}})
	report := f.expect(testpage.Paged, "Terdut paged ada.")
	equal(t, "the steps", steps(report), []string{
		"0 sent the test alert, NAME", "0 found incident 2", "0 triggered", "0 paged ada (triggered)", "0 resolved the alert", "0 resolved incident 2",
	})
	equal(t, "passed", report.Passed(), true)
	equal(t, "the alert", f.Snapshot().Alerts[0].Status, "resolved")
}

func TestTheLadderIsClimbedUntilSomeoneAcknowledges(t *testing.T) {
	f := newFixture(t)
	f.options.WaitAck = 10 * time.Minute
	f.postAt(150*time.Second, "/api/incidents/2/acknowledge")
	report := f.expect(testpage.Acknowledged, "Terdut paged ada, grace. The incident was acknowledged by grace.")
	equal(t, "the steps", steps(report)[3:6], []string{"0 paged ada (triggered)", "120 paged grace (triggered)", "150 acknowledged by grace"})
}

func TestOutcomes(t *testing.T) {
	noLadder := func(s *faketerdut.State) { s.Teams[0].Escalation = faketerdut.Escalation{} }
	rewrite := func(f *fixture, route, old, with string) {
		f.Inject(faketerdut.Fault{Route: route, Rewrite: func(body string) string { return strings.ReplaceAll(body, old, with) }})
	}
	for name, c := range map[string]struct {
		arrange func(*fixture)
		outcome testpage.Outcome
		phrase  string
	}{
		"nobody on call": {func(f *fixture) { f.Edit(noLadder) }, testpage.NobodyPaged, "no page within 1m0s"},
		"the fallback topic": {func(f *fixture) {
			f.Edit(noLadder)
			f.SetQuirks(faketerdut.Quirks{SharedFallback: true})
		}, testpage.Paged, "paged the fallback topic. Nobody can acknowledge"},
		"ntfy refuses": {func(f *fixture) {
			f.SetQuirks(faketerdut.Quirks{NotifyFailure: "POST https://ntfy.example.com/hush-ada \x1b[2J\r429 for hush-1"})
		}, testpage.PageFailed, "could not page ada: triggered: POST https://ntfy.example.com  [2J 429"},
		"one of two pages fails": {func(f *fixture) {
			rewrite(f, timeline, `"type":"triggered"`, `"type":"notify_failed"`)
		}, testpage.Paged, "ada"},
		"only the all-clear is sent": {func(f *fixture) {
			rewrite(f, timeline, `"detail":"triggered"`, `"detail":"resolved"`)
		}, testpage.NobodyPaged, "no page"},
		"resolved by hand": {func(f *fixture) {
			f.Edit(noLadder)
			f.postAt(time.Second, "/api/incidents/2/resolve")
		}, testpage.NobodyPaged, "resolved the incident first"},
		"nobody acknowledges": {func(f *fixture) { f.options.WaitAck = 5 * time.Minute }, testpage.NotAcknowledged, "within 5m0s"},
		"a cut list": {func(f *fixture) {
			f.SetQuirks(faketerdut.Quirks{MaxRows: 1})
			rewrite(f, timeline, `"triggered"`, `"notified"`)
		}, testpage.Paged, ""},
		"a passing fault": {func(f *fixture) { f.Inject(faketerdut.Fault{Route: timeline, Status: 502, Times: 3}) }, testpage.Paged, "ada"},
		"a lasting fault": {func(f *fixture) { f.Inject(faketerdut.Fault{Route: timeline, Status: 502}) }, testpage.Unfinished, "502"},
		"no timelines":    {func(f *fixture) { f.Inject(faketerdut.Fault{Route: timeline, Status: 404}) }, testpage.Unfinished, "timeline answered 404"},
		"the webhook's reply is lost": {func(f *fixture) {
			f.Inject(faketerdut.Fault{Route: webhookRoute, Times: 1, Status: 504, Apply: true})
		}, testpage.Unfinished, "504"},
		"a key that may not resolve": {func(f *fixture) { f.Inject(faketerdut.Fault{Route: resolve, Status: 403}) }, testpage.Paged, "ada"},
		"a team that the key cannot see": {func(f *fixture) {
			f.Edit(func(s *faketerdut.State) { s.Teams[0].Hidden = true })
		}, testpage.NobodyPaged, "incident 2, which cannot be read"},
		"the alert joins a real incident": {func(f *fixture) {
			f.SetQuirks(faketerdut.Quirks{MaxRows: 1})
			rewrite(f, "/api/alerts", `"incident_id":2`, `"incident_id":1`)
		}, testpage.NobodyPaged, "not marked as the test's"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.arrange(f)
			equal(t, "left", f.expect(c.outcome, c.phrase).Left, []string{})
		})
	}
}

func TestAnUnknownEventIsShownAsItIs(t *testing.T) {
	f := newFixture(t)
	f.Inject(faketerdut.Fault{Route: webhookRoute, Times: 1, Hook: func() {
		f.Edit(func(s *faketerdut.State) {
			s.Incidents[1].Events = []faketerdut.Event{{At: start, Type: "esca\x1blated", Username: "bot\r", Detail: "level 2"}}
		})
	}})
	equal(t, "the step", steps(f.expect(testpage.Paged, ""))[4], "0 esca lated bot (level 2)")
}

func TestAnotherServersWebhookIsNamedAndCleanedUp(t *testing.T) {
	f, other := newFixture(t), newFixture(t)
	f.options.WebhookURL = other.options.WebhookURL
	f.expect(testpage.NobodyPaged, "another server")
	equal(t, "open on the other server", other.Snapshot().Incidents[1].ResolvedAt.IsZero(), false)
}

func TestNothingIsSentWhereIncidentsCannotBeRead(t *testing.T) {
	f := newFixture(t)
	f.config.APIKey = "wrong"
	report, err := f.run(t.Context())
	equal(t, fmt.Sprint("refused, with ", err), report == nil && err != nil, true)
	equal(t, "requests", len(f.Requests()), 1)
}

func TestASwitchsSilencePages(t *testing.T) {
	f := newFixture(t)
	f.options.TeamID = 1
	report := f.expect(testpage.Paged, "ada")
	equal(t, "the steps", steps(report), []string{
		"0 made the switch NAME, with a timeout of 10s", "0 sent one heartbeat, NAME", "10 found incident 2", "10 triggered",
		"10 paged ada (triggered)", "10 deleted the switch", "10 resolved the alert", "10 resolved incident 2",
	})
	equal(t, "the assumptions", results(report), "held held held")
}

func TestWhatASwitchShowsOfTheAssumptions(t *testing.T) {
	afterCreation := func(f *fixture, change func(*faketerdut.Switch)) {
		f.Inject(faketerdut.Fault{Route: switches, Hook: func() { f.Edit(func(s *faketerdut.State) { change(&s.Teams[0].Switches[0]) }) }})
	}
	otherTeam := func(f *fixture) { f.options.WebhookURL = strings.Replace(f.options.WebhookURL, "hush-1", "hush-2", 1) }
	for name, c := range map[string]struct {
		arrange         func(*fixture)
		outcome         testpage.Outcome
		phrase, results string
	}{
		"another syntax": {func(f *fixture) {
			afterCreation(f, func(sw *faketerdut.Switch) { sw.Matcher = "never=matches" })
		}, testpage.NobodyPaged, "another syntax", "failed held unknown"},
		"the heartbeat opens an incident too": {func(f *fixture) {
			afterCreation(f, func(sw *faketerdut.Switch) { sw.Matcher, sw.LastHeartbeat = "never=matches", start })
		}, testpage.Paged, "ada", "unknown held failed"},
		"heartbeats are not listed": {func(f *fixture) {
			f.Inject(faketerdut.Fault{Route: "/api/alerts", Status: 200, Body: "[]"})
		}, testpage.Paged, "ada", "held failed held"},
		"no list of alerts":      {func(f *fixture) { f.Inject(faketerdut.Fault{Route: "/api/alerts", Status: 404}) }, testpage.Paged, "ada", "held unknown held"},
		"a shortened timeout":    {func(f *fixture) { f.SetQuirks(faketerdut.Quirks{MaxTimeoutSeconds: 5}) }, testpage.Paged, "ada", "held held held"},
		"another team's webhook": {otherTeam, testpage.Unfinished, "belongs to team 2", "unknown held unknown"},
		"another team's webhook, which the server does not say": {func(f *fixture) {
			otherTeam(f)
			f.SetQuirks(faketerdut.Quirks{AlertsWithoutTeam: true})
		}, testpage.NobodyPaged, "another team's", "unknown held unknown"},
		"the switch's reply is lost": {func(f *fixture) {
			f.Inject(faketerdut.Fault{Route: switches, Times: 1, Status: 504, Apply: true})
		}, testpage.Unfinished, "504", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.options.TeamID = 1
			c.arrange(f)
			equal(t, "the assumptions", results(f.expect(c.outcome, c.phrase)), c.results)
			equal(t, "the switches left", len(f.Snapshot().Teams[0].Switches), 0)
		})
	}
}

func TestAnInterruptAtAnyRequestLeavesNothing(t *testing.T) {
	for _, team := range []int64{0, 1} {
		for interrupted, after := true, 0; interrupted; after++ {
			f := newFixture(t)
			f.options.TeamID, f.options.SwitchTimeout, f.options.WaitAck = team, 2*time.Second, 2*time.Second
			ctx, interrupt := context.WithCancel(t.Context())
			f.Inject(faketerdut.Fault{Hook: func() {
				if len(f.Requests()) > after {
					interrupt()
				}
			}})
			report, err := f.run(ctx)
			if err != nil && !errors.Is(err, context.Canceled) || report != nil && len(report.Left) > 0 {
				t.Fatalf("an interrupt after %d requests gave %+v and %v", after, report, err)
			}
			interrupted = ctx.Err() != nil
			interrupt()
		}
	}
}

func TestAnAlertThatGotNoReplyAndHasNotArrivedIsNamed(t *testing.T) {
	f := newFixture(t)
	f.Inject(faketerdut.Fault{Route: webhookRoute, Times: 1, Status: 504})
	if left := f.expect(testpage.Unfinished, "504").Left; len(left) != 1 || !strings.Contains(left[0], "may still arrive") {
		t.Errorf("got %q, want the incident that the alert may still open", left)
	}
}

func TestWhatIsLeftIsNamed(t *testing.T) {
	f := newFixture(t)
	f.options.TeamID = 1
	f.Inject(faketerdut.Fault{Method: "DELETE", Status: 500})
	f.Inject(faketerdut.Fault{Route: resolve, Status: 500})
	report := f.expect(testpage.Paged, "ada")
	equal(t, "passed", report.Passed(), false)
	equal(t, "left", name.ReplaceAllString(strings.Join(report.Left, "\n"), "NAME"),
		"the switch NAME in team 1, if it exists, and any incident that it opens: DELETE "+switches+"/{id} answered 500 Internal Server Error\n"+
			"incident 2: POST "+resolve+" answered 500 Internal Server Error")
}

func TestTheCleanupOutlastsAPassingFault(t *testing.T) {
	f := newFixture(t)
	f.options.TeamID = 1
	f.Inject(faketerdut.Fault{Method: "DELETE", Status: 502, Times: 2})
	equal(t, "passed", f.expect(testpage.Paged, "ada").Passed(), true)
}

func TestASwitchsIncidentThatACutListHidesIsNamed(t *testing.T) {
	f := newFixture(t)
	f.options.TeamID = 1
	f.Inject(faketerdut.Fault{Route: incidents, Status: 200, Body: "[]"})
	equal(t, "left", len(f.expect(testpage.NobodyPaged, "The heartbeat arrived").Left), 1)
}
