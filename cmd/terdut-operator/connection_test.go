package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// runCommand gives all that a command printed, and its error.
func runCommand(t *testing.T, line string) string {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(strings.Fields(line))
	err := root.ExecuteContext(t.Context())
	return fmt.Sprint(&out, err)
}

func TestTheEnvironmentGivesEveryCommandItsEndpoint(t *testing.T) {
	server := newPagingServer()
	server.Edit(func(s *faketerdut.State) { s.Teams[0].Name = "payments" })
	listener := httptest.NewServer(server)
	defer listener.Close()
	t.Setenv("TERDUT_ENDPOINT", listener.URL)
	t.Setenv(apiKeyVariable, "hush-api")
	t.Setenv(webhookVariable, listener.URL+"/api/integrations/hush/alertmanager")

	for line, want := range map[string]string{
		"check":                  "0 differ",
		"export":                 "kind: TerdutTeam",
		"test-page":              "Terdut paged",
		"shifts --team payments": "payments: 60 day(s)",
		"shifts -f ../../manifests/examples/07-holiday-and-swap.yaml": "default/search",
		"export --endpoint " + listener.URL + "/elsewhere":            "404",
		"export --endpoint=": "give the server's URL",
	} {
		if got := runCommand(t, line); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", line, got, want)
		}
	}
}

func TestABadEndpointInTheEnvironmentIsNamedAndNotShown(t *testing.T) {
	t.Setenv("TERDUT_ENDPOINT", "https://ada:hush@terdut.invalid")
	t.Setenv(apiKeyVariable, "key")
	for _, line := range []string{"check", "check --help", "shifts --help"} {
		if got := runCommand(t, line); !strings.Contains(got, "TERDUT_ENDPOINT") || strings.Contains(got, "hush") {
			t.Errorf("%s gave %q", line, got)
		}
	}
}
