package faketerdut_test

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

const (
	apiKey   = "secret"
	switches = "/api/teams/1/deadman/switches"
	watchdog = `{"name":"prometheus","matcher":"cluster=eu,alertname=Watchdog","timeout_seconds":300,"severity":"warning"}`
	born     = `"created_at":"2027-01-04T23:50:00.5Z"`
)

// fixture is a fake Terdut whose clock stands still, with the users ada (1) and grace (2) and the team payments (1).
type fixture struct {
	*faketerdut.Server
	t   testing.TB
	now time.Time
}

func newFixture(t testing.TB, profile faketerdut.Profile) *fixture {
	t.Helper()
	f := &fixture{t: t, now: time.Date(2027, 1, 4, 23, 50, 0, 5e8, time.UTC)}
	f.Server = faketerdut.New(faketerdut.Options{APIKey: apiKey, Profile: profile, Now: func() time.Time { return f.now }})
	f.Edit(func(s *faketerdut.State) {
		s.Users = []faketerdut.User{{Username: "ada", Email: "ada@example.com", NtfyTopic: "ada-pages"}, {Username: "grace"}}
		s.Teams = []faketerdut.Team{{Name: "payments", Integrations: []faketerdut.Integration{{Name: "hook", Key: "hook-key"}}}}
	})
	return f
}

func (f *fixture) send(method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(f.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+apiKey)
	recorded := httptest.NewRecorder()
	f.ServeHTTP(recorded, request)
	return recorded
}

// expect checks the status of the reply, and that its body contains the fragment.
func (f *fixture) expect(method, path, body string, status int, fragment string) {
	f.t.Helper()
	got := f.send(method, path, body)
	if got.Code != status || !strings.Contains(got.Body.String(), fragment) {
		f.t.Fatalf("%s %s %s\n got %d %s\nwant %d with %s", method, path, body, got.Code, got.Body, status, fragment)
	}
}

func (f *fixture) alert(status, labels string) {
	f.t.Helper()
	body := `{"version":"4","alerts":[{"status":"` + status + `","labels":` + labels + `}]}`
	f.expect(http.MethodPost, "/api/integrations/hook-key/alertmanager", body, http.StatusOK, "")
}

func (f *fixture) payments() *faketerdut.Team {
	return f.Snapshot().Team("payments")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
