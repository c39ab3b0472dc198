package faketerdut_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const switchesRoute = "/api/teams/{team}/deadman/switches"

func TestAFaultAnswersInsteadForSoManyTimes(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.Inject(faketerdut.Fault{
		Method: "POST", Route: switchesRoute, Times: 2, Status: 429, Header: http.Header{"Retry-After": {"3"}}, Body: "slow down",
	})
	f.expect("GET", switches, "", 200, "[]")
	equal(t, "Retry-After", f.send("POST", switches, watchdog).Header().Get("Retry-After"), "3")
	f.expect("POST", switches, watchdog, 429, "slow down")
	f.expect("POST", switches, watchdog, 201, `"id":1`)

	equal(t, "logged", f.Requests()[1], faketerdut.Request{
		Time: f.now, Method: "POST", Path: switches, Route: switchesRoute, Status: 429, Body: watchdog,
	})
	f.ClearRequests()
	equal(t, "requests", len(f.Requests()), 0)
}

func TestAFaultRewritesRepliesUntilRemoved(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	remove := f.Inject(faketerdut.Fault{Route: switches, Rewrite: func(body string) string { return `{"items":` + body + `}` }})
	f.expect("GET", switches, "", 200, `{"items":[]`)
	remove()
	remove()
	equal(t, "body", f.send("GET", switches, "").Body.String(), "[]\n")
}

func TestAProxyErrorCanHideAWriteThatHappened(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.Inject(faketerdut.Fault{Status: 504, Apply: true})
	f.expect("POST", switches, watchdog, 504, "")
	equal(t, "switches", len(f.payments().Switches), 1)
}

func TestADroppedReplyIsAppliedFirst(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	server := httptest.NewServer(f)
	defer server.Close()
	seenByHook := make(chan int, 1)
	f.Inject(faketerdut.Fault{Drop: true, Hook: func() { seenByHook <- len(f.payments().Switches) }})

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+switches, strings.NewReader(watchdog))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+apiKey)
	if response, err := server.Client().Do(request); err == nil {
		_ = response.Body.Close()
		t.Fatalf("got a reply: %s", response.Status)
	}
	equal(t, "switches seen by the hook", <-seenByHook, 1)
	equal(t, "logged status", f.Requests()[0].Status, 0)
}

func TestHungRequestsGoOnWhenTheFaultIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, faketerdut.Full)
		remove := f.Inject(faketerdut.Fault{Hang: true})
		var clients sync.WaitGroup
		for range 3 {
			clients.Go(func() { f.send("POST", switches, watchdog) })
		}
		synctest.Wait()
		equal(t, "switches while hung", len(f.payments().Switches), 0)
		equal(t, "in flight", f.MaxInFlight(), 3)

		remove()
		clients.Wait()
		equal(t, "switches", len(f.payments().Switches), 3)
	})
}

func TestAHungRequestIsForgottenWhenItsClientGivesUp(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.Inject(faketerdut.Fault{Hang: true})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	defer func() {
		equal(t, "aborted", recover() != nil, true)
		equal(t, "switches", len(f.payments().Switches), 0)
	}()
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, switches, strings.NewReader(watchdog))
	request.Header.Set("Authorization", "Bearer "+apiKey)
	f.ServeHTTP(httptest.NewRecorder(), request)
}

func TestDelaysComeBeforeAndAfterTheWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, faketerdut.Full)
		start := time.Now()
		var applied time.Duration
		f.Inject(faketerdut.Fault{Delay: time.Minute, Hook: func() { applied = time.Since(start) }, DelayReply: time.Hour})
		f.expect("POST", switches, watchdog, 201, "")
		equal(t, "applied after", applied, time.Minute)
		equal(t, "answered after", time.Since(start), time.Minute+time.Hour)
	})
}

func TestListsCanBeCutPagedAndFiltered(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	users := func(query string) (ada, grace bool, link string) {
		got := f.send(http.MethodGet, "/api/users"+query, "")
		return strings.Contains(got.Body.String(), `"ada"`), strings.Contains(got.Body.String(), `"grace"`), got.Header().Get("Link")
	}
	f.SetQuirks(faketerdut.Quirks{MaxRows: 1})
	equal(t, "a cut list", fmt.Sprint(users("")), "true false")
	f.SetQuirks(faketerdut.Quirks{PageRows: 1})
	equal(t, "the first page", fmt.Sprint(users("")), `true false</api/users?offset=1>; rel="next"`)
	equal(t, "the last page", fmt.Sprint(users("?offset=1")), "false true")

	f.Edit(func(s *faketerdut.State) { s.Team("payments").Hidden = true })
	f.expect(http.MethodGet, "/api/teams", "", http.StatusOK, "[]")
	f.expect(http.MethodGet, switches, "", http.StatusForbidden, "error")
}

func TestALateWriteLandsAfterItsReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, faketerdut.Full)
		f.Inject(faketerdut.Fault{Status: http.StatusGatewayTimeout, Late: time.Second})
		f.expect(http.MethodPost, switches, watchdog, http.StatusGatewayTimeout, "")
		equal(t, "the switches at first", len(f.payments().Switches), 0)
		time.Sleep(2 * time.Second)
		equal(t, "the switches later", len(f.payments().Switches), 1)
	})
}

func TestTheKeyGoesWithItsOwnerAndATeamCanKeepItsLast(t *testing.T) {
	f := newFixture(t, faketerdut.Full)
	f.SetQuirks(faketerdut.Quirks{KeepLastOwner: true})
	f.Edit(func(s *faketerdut.State) {
		s.User("ada").OwnsKey, s.Team("payments").Members = true, []faketerdut.Member{{UserID: 1, Role: "owner"}}
	})
	f.expect(http.MethodDelete, "/api/teams/1/members/1", "", http.StatusConflict, "owner")
	f.expect(http.MethodGet, "/api/me", "", http.StatusOK, `"username":"ada"`)
	f.expect(http.MethodDelete, "/api/users/1", "", http.StatusNoContent, "")
	f.expect(http.MethodGet, "/api/me", "", http.StatusUnauthorized, "")
}
