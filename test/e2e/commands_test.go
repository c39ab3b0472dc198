package e2e

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// startCommand runs the program with an API key and no cluster.
func (w *world) startCommand(key string, args ...string) *sandbox.Process {
	w.t.Helper()
	return w.startCommandWith([]string{"TERDUT_API_KEY=" + key}, args...)
}

func (w *world) startCommandWith(env []string, args ...string) *sandbox.Process {
	w.t.Helper()
	binary, err := sandbox.BuildOperator(w.t.Context())
	must(w.t, err)
	process, err := cluster.StartProcess(sandbox.Command{Path: binary, Args: args, Env: append(env,
		"KUBECONFIG="+os.DevNull, "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	)})
	must(w.t, err)
	w.t.Cleanup(process.Kill)
	return process
}

// awaitExit expects an exit status, and an output that holds all the phrases.
func (w *world) awaitExit(process *sandbox.Process, status int, phrases ...string) string {
	w.t.Helper()
	got, err := process.Wait(w.t.Context())
	must(w.t, err)
	equal(w.t, "the exit status after\n"+process.Log(), got, status)
	says(w.t, "the output", process.Log(), phrases...)
	return process.Log()
}

func TestCheckTellsItsResultByItsExitStatus(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	key, check := w.terdut.key, []string{"check", "--endpoint", w.terdut.url}
	w.awaitExit(w.startCommand(key+"\n", append(check, "--write")...), 0, "0 differ, 0 refused, 0 absent, 2 not tried")

	w.terdut.Inject(faketerdut.Fault{Route: teamsRoute, Status: http.StatusNotFound})
	output := w.awaitExit(w.startCommand(key, append(check, "-o", "json")...), 1, `"outcome": "absent"`)
	equal(t, "the output is JSON", json.Valid([]byte(output)), true)

	w.awaitExit(w.startCommand("wrong", check...), 2, "not accepted", "TERDUT_API_KEY")
	w.awaitExit(w.startCommand("", check...), 2, "TERDUT_API_KEY")
	w.awaitExit(w.startCommand(key, "check"), 2, "--endpoint")
	w.awaitExit(w.startCommand(key, "check", "--endpoint", "terdut.example.com"), 2, "--endpoint", "https://")
	w.awaitExit(w.startCommand(key, append(check, "-o", "yaml")...), 2, "text or json")
	w.awaitExit(w.startCommand(key, append(check, "--team-id", "0")...), 2, "--team-id")
	w.awaitExit(w.startCommand(key, append(check, "--wirte")...), 2, "unknown flag")
	w.terdut.goDown()
	w.awaitExit(w.startCommand(key, check...), 2, "cannot reach the server")
}

func TestCheckCleansUpAfterCtrlC(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	release := w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: switchesRoute, Hang: true})
	defer release()
	process := w.startCommand(w.terdut.key, "check", "--endpoint", w.terdut.url, "--write")
	w.eventually("the scratch switch to be sent", func() bool { return w.terdut.count(http.MethodPost, switchesRoute) == 1 })

	must(t, process.Signal(os.Interrupt))
	w.eventually("the interrupt to be noticed", func() bool { return strings.Contains(process.Log(), "Stopping") })
	release()
	w.awaitExit(process, 2, "interrupt")
	equal(t, "the server afterwards", w.terdut.Snapshot(), faketerdut.State{})
}

func TestTestPageTellsItsResultAndCleansUpAfterCtrlC(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	w.terdut.Edit(func(s *faketerdut.State) {
		s.Teams = []faketerdut.Team{{Name: "payments", Integrations: []faketerdut.Integration{{Key: "hook-key"}}}}
	})
	env := []string{"TERDUT_API_KEY=" + w.terdut.key, "TERDUT_WEBHOOK_URL=" + w.terdut.url + "/api/integrations/hook-key/alertmanager"}
	testPage := []string{"test-page", "--endpoint", w.terdut.url}

	process := w.startCommandWith(env, append(testPage, "--through-switch", "--team-id", "1", "--switch-timeout", "1s")...)
	w.eventually("the switch's incident to be found", func() bool { return strings.Contains(process.Log(), "found incident") })
	must(t, process.Signal(os.Interrupt))
	w.awaitExit(process, 2, "interrupt", "deleted the switch", "resolved incident")

	w.awaitExit(w.startCommandWith(env, append(testPage, "--timeout", "1s")...), 1, "no page within 1s")
	w.terdut.SetQuirks(faketerdut.Quirks{SharedFallback: true})
	w.awaitExit(w.startCommandWith(env, testPage...), 0, "paged the fallback topic")
	equal(t, "the open incidents", w.terdut.openIncidents(), nil)
}

func TestExportWritesFilesFromBehindAPrivateCA(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	w.terdut.addUsers("ada")
	w.terdut.addTeam("../Payments")
	listener := w.keep(httptest.NewTLSServer(http.StripPrefix("/terdut", w.terdut)))
	caFile, dir := filepath.Join(t.TempDir(), "ca"), filepath.Join(t.TempDir(), "on-call")
	export := []string{"export", "--endpoint", listener.URL + "/terdut/", "--output-dir", dir}
	w.awaitExit(w.startCommand(w.terdut.key, export...), 2, "certificate", "--ca-file")

	export = append(export, "--ca-file", caFile)
	w.awaitExit(w.startCommand(w.terdut.key, export...), 2, "--ca-file", "no such file")
	der := listener.Certificate().Raw
	for _, certificate := range [][]byte{der, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})} {
		must(t, os.WriteFile(caFile, certificate, 0o600))
		w.awaitExit(w.startCommand(w.terdut.key, export...), 0, "Wrote 3 file(s)")
	}
	written, err := os.ReadFile(filepath.Join(dir, "team-payments.yaml"))
	must(t, err)
	says(t, "the team's file", string(written), `name: "../Payments"`, "suspend: true")
}

func TestEveryCommandHasExamplesAndCompletion(t *testing.T) {
	w := newWorld(t, unconnected, withoutOperator)
	for _, command := range []string{"run", "check", "export", "plan", "test-page", "version"} {
		w.awaitExit(w.startCommand("", command, "--help"), 0, "Examples:\n")
	}
	w.awaitExit(w.startCommand("", "completion", "bash"), 0, "__complete")
	w.awaitExit(w.startCommand("", "__complete", "check", "--output", ""), 0, "text\njson\n")
}
