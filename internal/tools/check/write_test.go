package check_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/check"
)

var write = check.Options{Write: true}

func TestWritingTriesEveryRouteButTheWebhook(t *testing.T) {
	used, empty, quirky := newServer(t, faketerdut.Full), newServer(t, faketerdut.Full), newServer(t, faketerdut.Full)
	empty.Edit(func(state *faketerdut.State) { *state = faketerdut.State{Incidents: state.Incidents} }) // check opens none itself.
	quirky.SetQuirks(faketerdut.Quirks{RespellMatchers: true, ReverseOrder: true, EmptyPutReplies: true})
	for _, s := range []*server{used, empty, quirky} {
		report := s.check(write)
		equal(t, "problems", problems(report), nil)
		equal(t, "not tried", rows(report, check.NotTried), []string{
			"POST /api/integrations/{key}/alertmanager not tried: it would send an alert",
		})
		equal(t, "working kinds", len(kinds(report, check.Yes)), len(report.Kinds))
	}
}

func TestWritingStaysOutOfRealTeamsWhereItCan(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.check(check.Options{Write: true, TeamID: 2})
	for _, request := range s.Requests() {
		if request.Method != http.MethodGet && strings.HasPrefix(request.Path, "/api/teams/2") {
			t.Fatalf("sent %s %s", request.Method, request.Path)
		}
	}
}

func TestAValueThatIsNotStoredIsNamed(t *testing.T) {
	for _, c := range []struct {
		quirks faketerdut.Quirks
		want   []string
	}{
		{faketerdut.Quirks{MaxTimeoutSeconds: 3600}, []string{
			"POST " + switches + ` differs: "timeout_seconds" of 86400 is read back as 3600`,
			"PUT " + switches + `/{id} differs: "timeout_seconds" of 86401 is read back as 3600`,
		}},
		{faketerdut.Quirks{IgnoreField: "ntfy_topic"}, []string{`PUT /api/users/{id}/notify differs: "ntfy_topic" is read back empty`}},
		{faketerdut.Quirks{IgnoreField: "role"}, []string{"POST " + members + ` differs: "role" is read back changed`}},
		{faketerdut.Quirks{IgnoreField: "repeat_count"}, []string{"PUT " + escalation + ` differs: "repeat_count" is read back empty`}},
	} {
		s := newServer(t, faketerdut.Full)
		s.SetQuirks(c.quirks)
		equal(t, "problems", problems(s.check(write)), c.want)
	}
}

func TestAnIntegrationWithoutItsKeyIsNamed(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.rewrite("POST", integrations, `"key"`, `"token"`)
	equal(t, "problems", problems(s.check(write)), []string{"POST " + integrations + ` differs: no "key", but there is "token"`})
}

func TestTheServersWordsGoToTheLogOnly(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Inject(faketerdut.Fault{Method: "POST", Route: switches, Status: 400, Body: `{"error":"private words"}`})
	equal(t, "problems", problems(s.check(write)), []string{"POST " + switches + " refused: 400 Bad Request"})
	equal(t, "logged", strings.Contains(s.log.String(), "private words"), true)
}

func TestAWrongIDInAReplyHarmsNobody(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.rewrite("POST", teams, `"id":3`, `"id":2`)
	equal(t, "problems", problems(s.check(write)), []string{"POST /api/teams differs: the id in the reply is not the one in the list"})
}

func TestSomeoneElsesDayIsLeftAlone(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Edit(func(state *faketerdut.State) { state.Schedule = []faketerdut.Shift{{Date: "2099-01-01", UserID: 1}} })
	equal(t, "first row not tried", rows(s.check(write), check.NotTried)[1], "POST /api/schedule not tried: someone holds the scratch day, 2099-01-01")
}

func TestWhatCannotBeDeletedIsNamed(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Inject(faketerdut.Fault{Method: "DELETE", Route: switches + "/{id}", Status: 204})
	report := s.check(write)
	equal(t, "problems", problems(report), []string{"DELETE " + switches + "/{id} differs: it was accepted, but the list still shows the object"})
	equal(t, "left, once the team is gone", report.Left, []string{})

	s.Inject(faketerdut.Fault{Method: "DELETE", Route: "/api/users/{id}", Status: 500})
	equal(t, "left", s.check(write).Left, []string{"the user " + s.Snapshot().Users[1].Username})
}

func TestAnOutageNamesWhatIsLeft(t *testing.T) {
	s := newServer(t, faketerdut.Full)
	s.Inject(faketerdut.Fault{Method: "POST", Route: teams, Hook: func() { s.Inject(faketerdut.Fault{Status: 502, Drop: true}) }})
	_, err := s.run(t.Context(), write)
	name := s.Snapshot().Users[1].Username
	says(t, err, "delete by hand: the team whose name starts with "+name)
	says(t, err, "delete by hand: the user "+name)
}

// interruptEach runs the check once for each request that it sends, with a fault on that request.
func interruptEach(t *testing.T, profile faketerdut.Profile, fault func(cancel func()) faketerdut.Fault, verify func(faketerdut.Request, error)) {
	t.Helper()
	options := check.Options{Write: true, TeamID: 2}
	whole := newServer(t, profile)
	whole.check(options)
	for i, request := range whole.Requests() {
		s := newServer(t, profile)
		before := s.contents()
		ctx, cancel := context.WithCancel(t.Context())
		if i > 0 {
			s.Inject(faketerdut.Fault{Times: i})
		}
		once := fault(cancel)
		once.Times = 1
		s.Inject(once)

		report, err := s.run(ctx, options)
		cancel()
		if s.contents() != before && (err != nil && !strings.Contains(err.Error(), "delete by hand") || err == nil && len(report.Left) == 0) {
			t.Fatalf("a fault on request %d (%s %s) silently left something: %s", i, request.Method, request.Path, s.contents())
		}
		if request.Method != http.MethodDelete {
			equal(t, "the server after a fault on "+request.Method+" "+request.Path, s.contents(), before)
		}
		verify(request, err)
	}
}

func TestAnInterruptAtAnyPointCleansUp(t *testing.T) {
	for _, profile := range []faketerdut.Profile{faketerdut.Full, faketerdut.SwitchesOnly} {
		interruptEach(t, profile,
			func(cancel func()) faketerdut.Fault { return faketerdut.Fault{Hook: cancel} },
			func(at faketerdut.Request, err error) {
				if !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "delete by hand") {
					t.Fatalf("an interrupt at %s %s gave: %v", at.Method, at.Path, err)
				}
			})
	}
}

func TestALostReplyAtAnyPointCleansUp(t *testing.T) {
	for _, profile := range []faketerdut.Profile{faketerdut.Full, faketerdut.SwitchesOnly} {
		interruptEach(t, profile,
			func(func()) faketerdut.Fault { return faketerdut.Fault{Drop: true} },
			func(at faketerdut.Request, err error) {
				if at.Method != http.MethodGet { // net/http repeats a GET by itself.
					says(t, err, "cannot reach the server")
				}
			})
	}
}

func TestAServerErrorAtAnyPointCleansUp(t *testing.T) {
	for _, profile := range []faketerdut.Profile{faketerdut.Full, faketerdut.SwitchesOnly} {
		interruptEach(t, profile,
			func(func()) faketerdut.Fault { return faketerdut.Fault{Status: 500} },
			func(at faketerdut.Request, err error) { equal(t, "error at "+at.Path, err, nil) })
	}
}
