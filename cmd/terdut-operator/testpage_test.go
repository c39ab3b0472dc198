package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

func runTestPage(t *testing.T, server *faketerdut.Server, webhookKey string, args ...string) (stdout string, err error) {
	t.Helper()
	listener := httptest.NewServer(server)
	defer listener.Close()
	t.Setenv(apiKeyVariable, "hush-api")
	t.Setenv(webhookVariable, "")
	if webhookKey != "" {
		t.Setenv(webhookVariable, listener.URL+"/api/integrations/"+webhookKey+"/alertmanager\n")
	}
	var out, stderr strings.Builder
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(&stderr)
	root.SetArgs(append([]string{"test-page", "--endpoint", listener.URL}, args...))
	err = root.ExecuteContext(t.Context())
	if all := fmt.Sprint(&out, &stderr, err); strings.Contains(all, "hush") {
		t.Errorf("a secret was shown: %s", all)
	}
	return out.String(), err
}

func newPagingServer() *faketerdut.Server {
	server := faketerdut.New(faketerdut.Options{APIKey: "hush-api"})
	server.SetQuirks(faketerdut.Quirks{SharedFallback: true})
	server.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{Integrations: []faketerdut.Integration{{Key: "hush"}}}}
	})
	return server
}

func TestTestPageReportsInBothFormats(t *testing.T) {
	server := newPagingServer()
	out, err := runTestPage(t, server, "hush", "-o", "json", "--severity", "info")
	if err != nil || !json.Valid([]byte(out)) || server.Snapshot().Incidents[0].Severity != "info" {
		t.Errorf("got %v and %s", err, out)
	}
	server.SetQuirks(faketerdut.Quirks{SharedFallback: true, NotifyFailure: "ntfy is down"})
	out, err = runTestPage(t, server, "hush")
	if !errors.Is(err, errReported) || !strings.Contains(out, "s  found incident 2\n") || !strings.HasSuffix(out, "ntfy is down\n") {
		t.Errorf("got %v and %s", err, out)
	}
}

func TestTestPageNamesWhatIsWrongAndPagesNobody(t *testing.T) {
	notAlertmanager := httptest.NewServer(http.NotFoundHandler())
	defer notAlertmanager.Close()
	alertmanager := "--alertmanager " + strings.Replace(notAlertmanager.URL, "//", "//ada:hush@", 1) + " "
	for _, c := range []struct{ webhookKey, args, want string }{
		{"", "", "environment variable " + webhookVariable},
		{"%hush", "", webhookVariable + ": the webhook must be"},
		{"hush-old", "", "invalid integration key\nCheck " + webhookVariable},
		{"hush", "https://terdut.example.com/hush", "takes no arguments"},
		{"hush", "-o yaml", "text or json"},
		{"hush", "--severity Loud!", "--severity"},
		{"hush", "--timeout 0", "--timeout must be from 1s"},
		{"hush", "--wait-ack -1m", "--wait-ack must be from 1s"},
		{"hush", "--team-id 1", "need --through-switch"},
		{"hush", "--through-switch", "needs --team-id"},
		{"hush", "--through-switch --team-id 1 --switch-timeout 1.5s", "whole seconds"},
		{"hush", "--through-switch --team-id 9", "team 9"},
		{"hush", "--label a=b", "needs --alertmanager"},
		{"hush", "--alertmanager=", "--alertmanager must be"},
		{"", "--alertmanager ada:hush@alertmanager.invalid", "--alertmanager must be"},
		{"", alertmanager + "--through-switch", "none of the others"},
		{"", alertmanager + "--label a=b c=d", "its own --label"},
		{"", alertmanager + "--label a", "NAME=VALUE"},
		{"", alertmanager + "--label a!=b", "NAME=VALUE"},
		{"", alertmanager + "--label a=\xff", "NAME=VALUE"},
		{"", alertmanager + "--label a=" + strings.Repeat("b", 4095), "4096 bytes"},
		{"", alertmanager + strings.Repeat("--label a=b ", 101), "100 times"},
		{"", alertmanager + "--label alertname=DiskFull", "has its own"},
		{"", alertmanager + "--label severity=info --severity info", "severity is given twice"},
		{"", alertmanager, "nothing was sent: Alertmanager: GET /api/v2/alerts answered 404"},
	} {
		server := newPagingServer()
		_, err := runTestPage(t, server, c.webhookKey, strings.Fields(c.args)...)
		if !strings.Contains(fmt.Sprint(err), c.want) || len(server.Snapshot().Alerts) > 0 {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
