package terdut_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// pausing answers every request with one status and one Retry-After, and counts the requests.
type pausing struct {
	status   int
	seconds  string
	requests int
	// onRequest runs while a request is under way.
	onRequest func()
}

func (p *pausing) RoundTrip(request *http.Request) (*http.Response, error) {
	p.requests++
	if p.onRequest != nil {
		p.onRequest()
	}
	header := http.Header{"Retry-After": {p.seconds}}
	return &http.Response{StatusCode: p.status, Header: header, Body: http.NoBody}, request.Context().Err()
}

func patientClient(t *testing.T, server *pausing) *terdut.Client {
	t.Helper()
	config := terdut.Config{Endpoint: "http://terdut.invalid", APIKey: "key", Transport: server, Patient: true}
	client, err := terdut.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAPatientClientRepeatsOnlyWhatIsSafeAndSoon(t *testing.T) {
	for name, c := range map[string]struct {
		server   pausing
		requests int
		waits    time.Duration
	}{
		"a short pause":                    {pausing{status: http.StatusTooManyRequests, seconds: "3"}, 6, 15 * time.Second},
		"a long pause":                     {pausing{status: http.StatusTooManyRequests, seconds: "31"}, 1, 0},
		"a write that may have gone ahead": {pausing{status: http.StatusServiceUnavailable, seconds: "1"}, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := patientClient(t, &c.server).DeleteTeam(t.Context(), 1)
			waited := time.Since(start)
			if c.server.requests != c.requests || waited != c.waits || terdut.KindOf(err) != terdut.Failed {
				t.Errorf("%s: %d requests in %s gave %v", name, c.server.requests, waited, err)
			}
		})
	}
}

func TestAnInterruptLetsAPatientWriteFinishAndStartsNoOther(t *testing.T) {
	for status, want := range map[int]terdut.Kind{http.StatusOK: 0, http.StatusTooManyRequests: terdut.Failed} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			server := &pausing{status: status, seconds: "3", onRequest: interrupt}
			client := patientClient(t, server)
			if err := client.DeleteTeam(ctx, 1); terdut.KindOf(err) != want {
				t.Errorf("after status %d, got %v", status, err)
			}
			for range 20 {
				_ = client.DeleteTeam(ctx, 2)
			}
			if server.requests != 1 {
				t.Errorf("after status %d, got %d requests, want 1", status, server.requests)
			}
		})
	}
}
