package terdut_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func webhook(t *testing.T, url string) *terdut.Webhook {
	t.Helper()
	hook, err := serve(t, http.NotFound).Webhook(url)
	if err != nil {
		t.Fatal(err)
	}
	return hook
}

func TestAWebhookIsNotGivenTheAPIKey(t *testing.T) {
	var got string
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r.URL.String() + r.Header.Get("Authorization")
		_, _ = fmt.Fprint(w, "ok")
	}))
	defer other.Close()
	if err := webhook(t, other.URL+"/hook?token=1\n").Send(t.Context(), terdut.WebhookAlert{}); err != nil || got != "/hook?token=1" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAWebhooksErrorHoldsNoPartOfItsURL(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"400 Bad Request: no": func(w http.ResponseWriter, r *http.Request) {
			answer(400, `{"error": "no `+r.Host+r.RequestURI+` or `+r.URL.Path+`"}`)(w, r)
		},
		"redirects": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "https://"+r.Host+r.RequestURI, http.StatusFound)
		},
		"closed":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"login page": answer(200, "<html>"),
	} {
		server := httptest.NewServer(handler)
		for _, path := range []string{"/api/integrations/hush/alertmanager", "/in/hush%2Bhush?token=hush-too"} {
			got := fmt.Sprint(webhook(t, server.URL+path).Send(t.Context(), terdut.WebhookAlert{}))
			if !strings.Contains(got, want) || strings.Contains(got, "hush") || strings.Contains(got, "127.0.0.1") {
				t.Errorf("got %q, want %q and no secret", got, want)
			}
		}
		server.Close()
	}
}

func TestWhatIsNoWebhook(t *testing.T) {
	client := serve(t, http.NotFound)
	for _, url := range []string{"hush", "terdut.example.com/hush", "ftp://example.com/hush", "https:///hush", "https://example.com/%zzhush"} {
		if _, err := client.Webhook(url); !errors.Is(err, terdut.ErrBadWebhook) {
			t.Errorf("%q gave %v", url, err)
		}
	}
}

func TestTerdutsTextIsMadePrintable(t *testing.T) {
	hook := webhook(t, "https://terdut.example.com/api/integrations/hush/alertmanager")
	got := hook.Printable("Post \"https://me:pw@ntfy.example.com/ada-pages?auth=1\":\n\x1b[2J\u202ehush " + apiKey)
	if want := `Post "https://ntfy.example.com":  [2J [redacted] [redacted]`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
