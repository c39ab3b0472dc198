package terdut_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const apiKey = "k-s3cret"

func serve(t *testing.T, handler http.HandlerFunc) *terdut.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := terdut.New(terdut.Config{Endpoint: server.URL + "/terdut/", APIKey: apiKey + "\n"})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestARequestKeepsThePrefixAndTrimsTheKey(t *testing.T) {
	var got string
	client := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		got = fmt.Sprintf("%s %s %s", r.Method, r.URL, r.Header.Get("Authorization"))
	})
	if err := client.DeleteSwitch(t.Context(), 7, 12); err != nil {
		t.Fatal(err)
	}
	if want := "DELETE /terdut/api/teams/7/deadman/switches/12 Bearer " + apiKey; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatAReplyMeans(t *testing.T) {
	const own = `{"error": "words"}`
	for _, c := range []struct {
		status       int
		body         string
		kind         terdut.Kind
		mayHaveMade  bool
		errorMustSay string
	}{
		{200, "<html>Sign in</html>", terdut.Malformed, true, "login page"},
		{200, "", terdut.Malformed, true, "not an object"},
		{201, `{"switch_id": 3}`, terdut.Malformed, true, "has no id"},
		{201, `{"id": "3"}`, terdut.Malformed, true, "field id"},
		{302, "", terdut.Malformed, false, "redirects are not followed"},
		{400, own, terdut.Rejected, false, "400 Bad Request: words"},
		{401, own, terdut.Unauthorized, false, "401"},
		{403, own, terdut.Forbidden, false, "words"},
		{403, "<html>", terdut.Unauthorized, false, "403"},
		{404, own, terdut.NotFound, false, "words"},
		{404, "<html>", terdut.Absent, false, "404"},
		{405, own, terdut.Absent, false, "405"},
		{409, own, terdut.Taken, false, "words"},
		{429, "", terdut.Failed, false, "429"},
		{504, "", terdut.Failed, true, "504"},
	} {
		_, err := serve(t, answer(c.status, c.body)).CreateSwitch(t.Context(), 1, terdut.SwitchSettings{})
		failure, ok := errors.AsType[*terdut.Error](err)
		if !ok || failure.Kind != c.kind || failure.MayHaveApplied != c.mayHaveMade || !strings.Contains(err.Error(), c.errorMustSay) {
			t.Errorf("%d %s gave %#v, want %+v", c.status, c.body, err, c)
		}
	}
}

func TestOnlyAListIsAList(t *testing.T) {
	for body, isList := range map[string]bool{
		"null": true, "[]": true, `[{"id": 1, "new": true}]`: true,
		"": false, "1e999": false, "{}": false, `{"items": []}`: false, "[{}]": false, "[null]": false, `[{"id": 1}`: false,
	} {
		if _, err := serve(t, answer(200, body)).Switches(t.Context(), 1); (err == nil) != isList {
			t.Errorf("%q gave %v", body, err)
		}
	}
}

func TestOnlyALadderIsALadder(t *testing.T) {
	for body, isLadder := range map[string]bool{
		"null": true, "{}": true, `{"repeat_count": 0}`: true, `{"levels": null, "new": 1}`: true,
		"": false, "[]": false, `{"status": "ok"}`: false, `{"escalation": {"levels": []}}`: false,
	} {
		if _, err := serve(t, answer(200, body)).Escalation(t.Context(), 1); (err == nil) != isLadder {
			t.Errorf("%q gave %v", body, err)
		}
	}
}

func TestALoginPageIsNoSuccessfulWrite(t *testing.T) {
	if err := serve(t, answer(200, "<html>")).DeleteSwitch(t.Context(), 1, 1); terdut.KindOf(err) != terdut.Malformed {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorRepeatsNoSecretAndNoControlCharacter(t *testing.T) {
	err := serve(t, answer(400, `{"error": "key `+apiKey+` may not\n\u001b[2J use ada-pages"}`)).SetUserTopic(t.Context(), 1, "ada-pages")
	if want := "PUT /api/users/{id}/notify answered 400 Bad Request: key [redacted] may not  [2J use [redacted]"; err == nil || err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestAnErrorStaysTheSameWhileItsCauseDoes(t *testing.T) {
	client := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	first, second := client.Health(t.Context()), client.Health(t.Context())
	if terdut.KindOf(first) != terdut.Unreachable || first.Error() != second.Error() || strings.Contains(first.Error(), "127.0.0.1") {
		t.Errorf("got %q and then %q", first, second)
	}
}

func TestARefusedConnectionCreatedNothing(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	client, err := terdut.New(terdut.Config{Endpoint: server.URL, APIKey: apiKey})
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.CreateTeam(t.Context(), "payments")
	if failure, ok := errors.AsType[*terdut.Error](err); !ok || failure.Kind != terdut.Unreachable || failure.MayHaveApplied {
		t.Errorf("got %#v", err)
	}
}

func TestRetryAfterStopsEveryRequestWithoutSleeping(t *testing.T) {
	for _, header := range []string{"600", time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)} {
		var requests atomic.Int32
		client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		_ = client.Health(t.Context())
		_, err := client.Users(t.Context())
		failure, ok := errors.AsType[*terdut.Error](err)
		if !ok || requests.Load() != 1 || time.Until(failure.RetryAt) < 5*time.Minute {
			t.Errorf("Retry-After %s: %d requests, and %#v", header, requests.Load(), err)
		}
	}
}

func TestAtMostEightRequestsAreInFlight(t *testing.T) {
	arrived, release := make(chan struct{}, 9), make(chan struct{})
	client := serve(t, func(http.ResponseWriter, *http.Request) {
		arrived <- struct{}{}
		<-release
	})
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { _ = client.Health(t.Context()) })
		<-arrived
	}
	ninth, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := client.CreateTeam(ninth, "payments")
	close(release)
	callers.Wait()

	if failure, ok := errors.AsType[*terdut.Error](err); !ok || failure.MayHaveApplied || len(arrived) != 0 {
		t.Errorf("the ninth request was sent: %#v", err)
	}
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		chunk := []byte(strings.Repeat(" ", 1<<20))
		for range 40 {
			_, _ = w.Write(chunk)
		}
	})
	if _, err := client.Users(t.Context()); err == nil || !strings.Contains(err.Error(), "larger than 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestEndpoints(t *testing.T) {
	for given, want := range map[string]string{
		"https://Terdut.example.com:443/":  "https://terdut.example.com",
		"http://terdut:8080/on/call//\n":   "http://terdut:8080/on/call",
		"terdut.example.com":               "",
		"ftp://terdut.example.com":         "",
		"https://ada:pw@terdut.example":    "",
		"https://terdut.example.com/?a=b":  "",
		"https://ada:pw@terdut.example:x/": "",
	} {
		got, err := terdut.NormalizeEndpoint(given)
		if got != want || (want == "") != errors.Is(err, terdut.ErrBadEndpoint) {
			t.Errorf("%q gave %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestAWebhookURLGivesItsKeyBack(t *testing.T) {
	client := serve(t, nil)
	for _, key := range []string{"abc123", "a/b c+="} {
		if got := terdut.WebhookKey(client.WebhookURL(key)); got != key {
			t.Errorf("got %q, want %q", got, key)
		}
	}
	if got := terdut.WebhookKey("https://example.com/other"); got != "" {
		t.Errorf("found the key %q in another URL", got)
	}
}
