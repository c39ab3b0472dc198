package main

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestPlanTellsItsResultByItsExitStatus(t *testing.T) {
	t.Setenv(endpointVariable, "")
	const old = "../../internal/tools/plan/testdata/on-call.yaml"
	text, err := os.ReadFile(old)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		from, to, flag string
		status         int
		output         string
	}{
		{"15m", "20m", "-o=markdown", 0, "**On-call plan:** Passed. 0 to add, 1 to change"},
		{"name: watchdog", "name: w2", "-o=text", exitFailed, "Plan-Allow: search/switch/watchdog"},
		{"name: watchdog", "name: w2", "--allow-destroy", 0, "-/+ switch search/watchdog -> search/w2"},
		{"username: linus", "username: lnius", "--allow-destroy", exitFailed, `standard input:30: TerdutTeam search/search: there is no user "lnius"`},
		{"{name: watchdog, namespace: search}", "{name: watchdog}", "-n=search", 0, "No changes"},
		{"15m", "15s", "-o=json", 0, `"action": "update", "resource": "switch", "team": "search", "name": "search/watchdog",`},
		{"15m", "15s", "-o=json", 0, `"days": [], "notes": [], "problems": [ { "level": "warning", "file": "standard input", "line": 50, "object":`},
		{"15m", "15m, timeout: 5m", "-o=text", exitCannotRun, ""},
	} {
		var output bytes.Buffer
		root := newRootCommand()
		root.SetArgs([]string{"plan", "-f", "-", "--against", old, c.flag})
		root.SetIn(strings.NewReader(strings.Replace(string(text), c.from, c.to, 1)))
		root.SetOut(&output)
		root.SetErr(&output)
		status := 0
		if err := root.Execute(); errors.Is(err, errReported) {
			status = exitFailed
		} else if err != nil {
			status = exitCannotRun
		}
		if status != c.status || !strings.Contains(strings.Join(strings.Fields(output.String()), " "), c.output) {
			t.Errorf("%s with %s: status %d, and\n%s", c.to, c.flag, status, &output)
		}
	}
}
