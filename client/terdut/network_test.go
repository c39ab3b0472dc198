package terdut_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func TestHeadersGoToNoWebhookAndNoErrorRepeatsThem(t *testing.T) {
	var seen []string
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.Header.Get("Proxy-Token"))
		http.Error(w, `{"error": "bad `+r.Header.Get("Proxy-Token")+`"}`, http.StatusBadRequest)
	})
	server := httptest.NewServer(echo)
	defer server.Close()
	client, err := terdut.New(terdut.Config{Endpoint: server.URL, APIKey: "key", Headers: map[string]string{"proxy-token": "s3cret"}})
	if err != nil {
		t.Fatal(err)
	}
	_, listErr := client.Users(t.Context())
	hook, _ := client.Webhook(server.URL + "/hook")
	failures := errors.Join(listErr, client.Health(t.Context()), hook.Send(t.Context(), terdut.WebhookAlert{}))
	if !slices.Equal(seen, []string{"s3cret", "s3cret", ""}) || strings.Contains(failures.Error(), "s3cret") {
		t.Errorf("sent %q, and gave %v", seen, failures)
	}
}

func TestAHeaderOrACertificateThatCannotWorkIsRefusedWithoutItsValue(t *testing.T) {
	for want, config := range map[string]terdut.Config{
		"authorization is the operator's own": {Headers: map[string]string{"authorization": "s3cret"}},
		"a name has a space":                  {Headers: map[string]string{"Token s3cret": "x"}},
		"the value of Token has a line break": {Headers: map[string]string{"Token": "s3cret\nHost: x"}},
		"not a pair":                          {CertPEM: []byte("s3cret")},
		"the webhooks' endpoint":              {WebhookEndpoint: "https://a:s3cret@example.com"},
	} {
		config.Endpoint, config.APIKey = "https://terdut.example.com", "key"
		if _, err := terdut.New(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
