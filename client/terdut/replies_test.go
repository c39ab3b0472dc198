package terdut_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func TestNoReplyPutsASecretInAnError(t *testing.T) {
	const topic = `ada"s3cret`
	for _, reply := range []string{
		"HTTP/1.1 200 OK\r\nBearer " + apiKey + "\r\n\r\n",
		"HTTP/1.1 200 OK\r\n" + topic + "\r\n\r\n",
		"HTTP/1.1 200 OK\r\n" + strings.Repeat("x", 255) + apiKey + "\r\n\r\n",
		"Bearer " + apiKey + "\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: https://" + apiKey + ".example/\r\n\r\n",
		"HTTP/1.1 400 Bad Request\r\n\r\n" + fmt.Sprintf(`{"error": %q}`, fmt.Sprintf("bad topic %q", topic)),
	} {
		err := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, reply)
				_ = conn.Close()
			}
		}).SetUserTopic(t.Context(), 1, topic)
		if err == nil || strings.Contains(err.Error(), "s3") || !strings.Contains(err.Error(), "[red") {
			t.Errorf("%q gave %v", reply, err)
		}
	}
}

func TestAProxysRefusalIsToldFromTerduts(t *testing.T) {
	const own = `{"error": "words"}`
	fromProxy := func(err error) bool {
		failure, ok := errors.AsType[*terdut.Error](err)
		return ok && failure.FromProxy
	}
	for _, c := range []struct {
		status        int
		body          string
		users, health bool
	}{
		{401, own, false, true}, {401, "", false, true}, {401, "\n<html>", true, true},
		{403, own, false, true}, {403, "", true, true}, {407, own, true, true}, {502, "<html>", false, false},
	} {
		client := serve(t, answer(c.status, c.body))
		if _, err := client.Users(t.Context()); fromProxy(err) != c.users || fromProxy(client.Health(t.Context())) != c.health {
			t.Errorf("want %+v", c)
		}
	}
}

func TestMeGivesTheKeysOwner(t *testing.T) {
	me, err := serve(t, answer(200, `{"user": {"id": 3, "username": "ada"}}`)).Me(t.Context())
	if err != nil || me != (terdut.User{ID: 3, Username: "ada"}) {
		t.Errorf("got %v, %v", me, err)
	}
	if _, err := serve(t, answer(200, `{"id": 3}`)).Me(t.Context()); terdut.KindOf(err) != terdut.Malformed {
		t.Errorf("got %v", err)
	}
}

func TestAListFollowsOnlyTheQueryOfItsNextLink(t *testing.T) {
	for _, link := range []string{
		`<http://elsewhere.invalid/other?page=2>; rel="next"`,
		`<?page=1>; rel="prev", <?page=2>; title="more"; REL=next`,
		`<?page=2>; rel="last next", <?page=9>; rel="next-year"`,
	} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.String() == "/terdut/api/teams?page=2" {
				answer(200, `[{"id": 2}]`)(w, r)
				return
			}
			w.Header().Set("Link", link)
			answer(200, `[{"id": 1}]`)(w, r)
		})
		if teams, err := client.Teams(t.Context()); err != nil || !slices.Equal(teams, []terdut.Team{{ID: 1}, {ID: 2}}) {
			t.Errorf("%s gave %v, %v", link, teams, err)
		}
	}
}

func endlessPages(body string) http.HandlerFunc {
	var page atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, page.Add(1)))
		answer(200, body)(w, r)
	}
}

func TestAListHasLimits(t *testing.T) {
	for want, page := range map[string]string{
		"more than 500 pages":   "[]",
		"more than 8 MiB":       "[]" + strings.Repeat(" ", 1<<20),
		"more than 50000 items": "[" + strings.Repeat(`{"id":1},`, 30_000) + `{"id":1}]`,
	} {
		if teams, err := serve(t, endlessPages(page)).Teams(t.Context()); teams != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %d teams and %v, want %q", len(teams), err, want)
		}
	}
	if alerts, err := serve(t, endlessPages(`[{"id":1},{"id":2}]`)).Alerts(t.Context(), 3); err != nil || len(alerts) != 3 {
		t.Errorf("got %d alerts and %v, want the 3 that were asked for", len(alerts), err)
	}
	ladder := `{"levels": [` + strings.Repeat("{},", 1<<20) + "{}]}"
	if _, err := serve(t, answer(200, ladder)).Escalation(t.Context(), 1); terdut.KindOf(err) != terdut.Malformed {
		t.Errorf("a ladder of a million levels gave %v", err)
	}
}

func TestAKeyInUTF16IsNamed(t *testing.T) {
	// The second is what a shell leaves of such a file, since a variable cannot hold NUL.
	for _, key := range []string{"k\x00e\x00y\x00", "\xff\xfekey"} {
		if _, err := terdut.New(terdut.Config{Endpoint: "http://terdut.invalid", APIKey: key}); !strings.Contains(fmt.Sprint(err), "UTF-16") {
			t.Errorf("%q gave %v", key, err)
		}
	}
}

func TestACABundleIsReadWholeOrRefused(t *testing.T) {
	server := httptest.NewTLSServer(answer(200, ""))
	defer server.Close()
	encode := func(der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	good, other := encode(server.Certificate().Raw), slices.Clone(server.Certificate().Raw)
	other[len(other)-1]++
	first := encode(other)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(good, "\n", "\r\n"))

	for name, c := range map[string]struct {
		bundle string
		want   error
	}{
		"UTF-16":          {wide, nil},
		"marks":           {"\ufeff" + first + "\ufeff" + good, nil},
		"no last newline": {strings.TrimSpace(first) + strings.TrimSpace(good), nil},
		"both":            {strings.TrimSpace(first) + "\ufeff" + good, nil},
		"cut short":       {good + first[:200], terdut.ErrBadCA},
		"not X.509":       {good + encode([]byte("x")), terdut.ErrBadCA},
		"two encodings":   {first + wide, terdut.ErrBadCA},
		"none":            {"hello", terdut.ErrBadCA},
	} {
		client, err := terdut.New(terdut.Config{Endpoint: server.URL, APIKey: apiKey, CAPEM: []byte(c.bundle)})
		if err == nil {
			err = client.Health(t.Context())
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
