package testpage_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/testpage"
)

// router plays an Alertmanager that has one group. It passes a firing alert on at once, and a resolved one never, as
// if the group's interval outlasted the test. The real one is in test/e2e.
type router struct {
	f *fixture
	// webhooks are the keys that the alert is sent to.
	webhooks []string
	status   string
	// refuse gives the status with which to fail the nth post, or 0.
	refuse func(n int) int
	// peers and config are what the status shows. Without a config, the status is forbidden.
	peers  int
	config string
	// delay is how long a notification takes. Ending the alert does not call it back.
	delay time.Duration

	mu    sync.Mutex
	posts []posted
}

type posted struct {
	Labels           map[string]string
	StartsAt, EndsAt time.Time
}

func newRouter(t *testing.T) (*fixture, *router) {
	t.Helper()
	f := newFixture(t)
	f.Edit(func(s *faketerdut.State) { s.Teams[0].Name = "payments" })
	r := &router{f: f, webhooks: []string{"hush-1"}, status: "{}", refuse: func(int) int { return 0 }}
	r.config = configWith(1, "5m")
	f.onWait = func(now time.Duration) {
		if now == r.delay {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.deliver()
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/prefix/api/v2/alerts", r)
	mux.HandleFunc("GET /prefix/api/v2/status", r.serveStatus)
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	var err error
	f.options.Alertmanager, err = testpage.NewAlertmanager(listener.URL + "/prefix/")
	equal(t, "the error", err, nil)
	f.options.WebhookURL, f.options.Labels = "", map[string]string{"namespace": "pay"}
	return f, r
}

func (r *router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if request.Header.Get("Authorization") != "" {
		r.f.t.Error("Alertmanager was sent Terdut's key")
	}
	if request.Method == http.MethodGet {
		_, _ = io.WriteString(w, `[{"receivers": [{"name": "pay\u001b"}], "status": `+r.status+`}]`)
		return
	}
	var alerts []posted
	if err := json.NewDecoder(request.Body).Decode(&alerts); err != nil {
		r.f.t.Error(err)
	}
	r.posts = append(r.posts, alerts...)
	if status := r.refuse(len(r.posts)); status != 0 {
		http.Error(w, "bad\x1b label", status)
	} else if alerts[0].EndsAt.After(r.f.Now()) && r.delay == 0 {
		r.deliver()
	}
}

func (r *router) deliver() {
	for _, key := range r.webhooks {
		r.notify(key, "firing", r.posts[0].Labels)
	}
}

func (r *router) serveStatus(w http.ResponseWriter, _ *http.Request) {
	if r.config == "" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	peers := strings.TrimSuffix(strings.Repeat(`{"name": "a"},`, r.peers), ",")
	_, _ = fmt.Fprintf(w, `{"cluster": {"peers": [%s]}, "config": {"original": %q}}`, peers, r.config)
}

// configWith gives a configuration whose inner route inherits its receiver and its group_interval.
func configWith(webhooks int, groupInterval string) string {
	return fmt.Sprintf(`
route: {receiver: other, group_interval: 1d, routes: [{receiver: "pay\e", group_interval: %s, routes: [{}]}]}
receivers: [{name: other, webhook_configs: [{}]}, {name: "pay\e", webhook_configs: [%s]}]`,
		groupInterval, strings.Repeat("{url: <secret>},", webhooks))
}

func (r *router) notify(key, status string, labels map[string]string) {
	encoded, err := json.Marshal(labels)
	if err != nil {
		r.f.t.Error(err)
	}
	body := fmt.Appendf(nil, `{"groupKey": "all", "alerts": [{"status": %q, "labels": %s}]}`, status, encoded)
	request := httptest.NewRequestWithContext(r.f.t.Context(), http.MethodPost, "/api/integrations/"+key+"/alertmanager", bytes.NewReader(body))
	r.f.ServeHTTP(httptest.NewRecorder(), request)
}

func (r *router) realAlert(status string) {
	r.notify("hush-1", status, map[string]string{"alertname": realIncident.Title})
}

func (r *router) ended() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.posts) == 0 || !r.posts[len(r.posts)-1].EndsAt.After(r.f.Now())
}

func TestARoutedAlertIsFollowedIntoItsTeam(t *testing.T) {
	f, r := newRouter(t)
	report := f.expect(testpage.Paged, "The alert reached team payments. Terdut paged ada.")
	equal(t, "the steps", steps(report), []string{
		`0 sent Alertmanager the test alert, {alertname="NAME", namespace="pay", terdut_test="true"}`, `0 routed to the receiver "pay"`,
		"0 reached team payments, in incident 2", "0 triggered", "0 paged ada (triggered)", "0 ended the alert in Alertmanager", "0 resolved incident 2",
	})
	equal(t, "the teams", report.Teams, []testpage.Team{{ID: 1, Name: "payments"}})
	equal(t, "the ends", []time.Time{r.posts[0].EndsAt, r.posts[1].EndsAt}, []time.Time{start.Add(7 * time.Minute), start})
}

func TestWhereARoutedAlertEnds(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*fixture, *router)
		outcome testpage.Outcome
		phrase  string
	}{
		"no route": {func(_ *fixture, r *router) {
			r.webhooks, r.config = nil, configWith(0, "5m")
		}, testpage.NobodyPaged, `no team within 1m0s. Alertmanager routes it to ["pay"]`},
		"the last of three replicas": {func(_ *fixture, r *router) {
			r.peers, r.delay = 3, 61*time.Second
		}, testpage.Paged, "paged ada"},
		"a notification that is on its way when the time is up": {func(_ *fixture, r *router) {
			r.peers, r.delay = 3, 121*time.Second
		}, testpage.NobodyPaged, "reached team payments only during the cleanup, in incident 2"},
		"a webhook that fails until Alertmanager gives up": {func(_ *fixture, r *router) {
			r.webhooks, r.config = nil, configWith(1, "5s")
		}, testpage.NobodyPaged, "no team within"},
		"a second team that is slower": {func(f *fixture, r *router) {
			r.config = configWith(2, "5m")
			f.onWait = func(time.Duration) { r.notify("hush-2", "firing", r.posts[0].Labels) }
		}, testpage.Paged, "reached team 2 only during the cleanup, in incident 3"},
		"a second webhook that is not Terdut's": {func(_ *fixture, r *router) {
			r.config = configWith(2, "5m")
		}, testpage.Paged, "paged ada"},
		"a status that is forbidden": {func(_ *fixture, r *router) { r.config = "" }, testpage.Paged, "paged ada"},
		"silenced":                   {func(_ *fixture, r *router) { r.webhooks, r.status = nil, `{"silencedBy": ["s1"]}` }, testpage.NobodyPaged, "silence s1"},
		"inhibited":                  {func(_ *fixture, r *router) { r.webhooks, r.status = nil, `{"inhibitedBy": ["f1"]}` }, testpage.NobodyPaged, "inhibits"},
		"two teams, of which one pages nobody": {func(_ *fixture, r *router) {
			r.webhooks = []string{"hush-2", "hush-1"}
		}, testpage.NobodyPaged, "refusal.\nThe alert reached team payments. Terdut paged ada."},
		"a real incident": {func(_ *fixture, r *router) { r.realAlert("firing") }, testpage.Grouped, "reached team payments. The route put it in incident 2"},
		"a real incident whose alert then ends": {func(f *fixture, r *router) {
			r.realAlert("firing")
			f.Inject(faketerdut.Fault{Route: webhookRoute, Times: 1, Hook: func() { r.realAlert("resolved") }})
		}, testpage.Grouped, "incident 2"},
		"a broad switch": {func(f *fixture, r *router) {
			r.webhooks = []string{"hush-2"}
			f.Edit(func(s *faketerdut.State) {
				s.Teams[1].Switches = []faketerdut.Switch{{Matcher: "namespace=pay", TimeoutSeconds: 3600}}
			})
		}, testpage.NobodyPaged, "reached team 2, but opened no incident"},
		"alerts without a team": {func(f *fixture, _ *router) { f.SetQuirks(faketerdut.Quirks{AlertsWithoutTeam: true}) }, testpage.Paged, "does not say for which team"},
		"no list of teams":      {func(f *fixture, _ *router) { f.Inject(faketerdut.Fault{Route: "/api/teams", Status: 403}) }, testpage.Paged, "reached team 1."},
		"a cut list of alerts":  {func(f *fixture, _ *router) { f.Inject(faketerdut.Fault{Route: "/api/alerts", Status: 200, Body: "[]"}) }, testpage.Paged, "team payments"},
		"the post's reply is lost": {func(_ *fixture, r *router) {
			r.refuse, r.delay = func(n int) int { return map[int]int{1: 504, 2: 502}[n] }, 3*time.Second
		}, testpage.Unfinished, "504"},
	} {
		t.Run(name, func(t *testing.T) {
			f, r := newRouter(t)
			c.arrange(f, r)
			equal(t, "left", f.expect(c.outcome, c.phrase).Left, []string{})
			equal(t, "the alert has ended", r.ended(), true)
		})
	}
}

func TestAnIncidentThatARealAlertHasJoinedStaysOpen(t *testing.T) {
	f, r := newRouter(t)
	f.Inject(faketerdut.Fault{Route: timeline, Times: 1, Hook: func() {
		r.realAlert("firing")
		f.Edit(func(s *faketerdut.State) { s.Incidents[1].Title = realIncident.Title }) // The fixture expects those to stay open.
	}})
	lines := steps(f.expect(testpage.Paged, "ada"))
	equal(t, "the last step", lines[len(lines)-1], "0 left incident 2 open, since it holds other alerts; whoever is on call must not take it for a test")
}

func TestWhatARoutedTestLeavesIsNamed(t *testing.T) {
	const incident = "/api/incidents/{id}"
	for want, arrange := range map[string]func(*fixture, *router){
		"which ends by itself at 2027-01-04T12:07:00Z": func(_ *fixture, r *router) {
			r.refuse = func(n int) int { return min(n-1, 1) * 500 }
		},
		"does not show which alerts it holds": func(f *fixture, _ *router) {
			f.Inject(faketerdut.Fault{Route: incident, Rewrite: func(body string) string { return strings.Replace(body, `"alerts"`, `"other"`, 1) }})
		},
		"joined incident 2 just as it was resolved": func(f *fixture, _ *router) {
			f.Inject(faketerdut.Fault{Route: resolve, Hook: func() {
				f.Edit(func(s *faketerdut.State) { s.Alerts = append(s.Alerts, faketerdut.Alert{TeamID: 1, IncidentID: 2}) })
			}})
		},
	} {
		f, r := newRouter(t)
		arrange(f, r)
		if left := f.expect(testpage.Paged, "ada").Left; len(left) != 1 || !strings.Contains(left[0], want) {
			t.Errorf("got %q, want %q", left, want)
		}
	}
}

func TestANotificationThatCanStillComeIsNamed(t *testing.T) {
	for want, arrange := range map[string]func(*router){
		"retries a webhook that fails until 2027-01-04T12:07:00Z": func(r *router) { r.peers = 3 },
		"GET /api/v2/status answered 403":                         func(r *router) { r.config = "" },
	} {
		f, r := newRouter(t)
		r.webhooks = nil
		arrange(r)
		if left := f.expect(testpage.NobodyPaged, "no team").Left; len(left) != 1 || !strings.Contains(left[0], want) {
			t.Errorf("got %q, want %q", left, want)
		}
	}
}

func TestAnInterruptWaitsForTheNotificationOnItsWay(t *testing.T) {
	f, r := newRouter(t)
	r.peers, r.delay = 2, 20*time.Second
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	deliver := f.onWait
	f.onWait = func(now time.Duration) {
		interrupt()
		deliver(now)
	}
	report, _ := f.run(ctx)
	lines := steps(report)
	equal(t, "the last step", lines[len(lines)-1], "20 resolved incident 2")
	equal(t, "left", report.Left, []string{})
}

func TestARefusedAlertSaysWhyAndNeedsNoCleanup(t *testing.T) {
	f, r := newRouter(t)
	r.refuse = func(int) int { return http.StatusBadRequest }
	equal(t, "left", f.expect(testpage.Unfinished, `400 Bad Request: "bad\x1b label"`).Left, []string{})
	equal(t, "the posts", len(r.posts), 1)
}

func TestAnInterruptAtAnyRequestEndsTheRoutedAlert(t *testing.T) {
	for interrupted, after := true, 0; interrupted; after++ {
		f, r := newRouter(t)
		ctx, interrupt := context.WithCancel(t.Context())
		f.Inject(faketerdut.Fault{Hook: func() {
			if len(f.Requests()) > after {
				interrupt()
			}
		}})
		report, err := f.run(ctx)
		if err != nil && !errors.Is(err, context.Canceled) || report != nil && len(report.Left) > 0 || !r.ended() {
			t.Fatalf("an interrupt after %d requests gave %+v and %v", after, report, err)
		}
		interrupted = ctx.Err() != nil
		interrupt()
	}
}
