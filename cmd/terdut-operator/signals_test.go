package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// asProgram, in the environment, turns the test binary into terdut-operator, so that a test can signal it.
const asProgram = "RUN_AS_TERDUT_OPERATOR"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	// Under nohup, the programs that the tests start would otherwise inherit an ignored SIGHUP.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	m.Run()
}

// program is a running terdut-operator whose output nobody reads any more.
type program struct {
	t     *testing.T
	cmd   *exec.Cmd
	stdin io.Writer
}

// start runs a line of shell in which $0 is the program and $1 the server's URL.
func start(t *testing.T, server *faketerdut.Server, line string) program {
	t.Helper()
	listener := httptest.NewServer(server)
	t.Cleanup(listener.Close)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line, os.Args[0], listener.URL)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0",
		apiKeyVariable+"=hush-api", webhookVariable+"="+listener.URL+"/api/integrations/hush/alertmanager")
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, output.Close())
	stdin, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	return program{t, cmd, stdin}
}

func (p program) signal(s syscall.Signal) { must(p.t, p.cmd.Process.Signal(s)) }

func (p program) expectEnd(want string) {
	p.t.Helper()
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	_ = p.cmd.Wait() // The outcome is in ProcessState.
	if got := p.cmd.ProcessState.String(); got != want {
		p.t.Fatalf("it ended with %s, want %s", got, want)
	}
}

const patience = 30 * time.Second

func awaitRequest(t *testing.T, server *faketerdut.Server, method, route string) {
	t.Helper()
	wanted := func(r faketerdut.Request) bool { return r.Method == method && r.Route == route }
	for deadline := time.Now().Add(patience); !slices.ContainsFunc(server.Requests(), wanted); <-time.After(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s %s never came", method, route)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	switchesRoute = "/api/teams/{team}/deadman/switches"
	timelineRoute = "/api/incidents/{id}/timeline"
)

func TestTestPageCleansUpWhenItsTerminalIsClosed(t *testing.T) {
	server := newPagingServer()
	release := server.Inject(faketerdut.Fault{Method: http.MethodDelete, Hang: true})
	defer release()
	p := start(t, server, `exec "$0" test-page --endpoint "$1" --through-switch --team-id 1 --switch-timeout 1s --wait-ack 1h`)
	awaitRequest(t, server, http.MethodGet, timelineRoute)

	p.signal(syscall.SIGHUP) // From the shell.
	awaitRequest(t, server, http.MethodDelete, switchesRoute+"/{id}")
	p.signal(syscall.SIGHUP) // From the kernel, once the shell has gone.
	release()
	p.expectEnd("exit status 2")
	if s := server.Snapshot(); len(s.Teams[0].Switches) > 0 || s.Alerts[0].Status != "resolved" || s.Incidents[0].ResolvedAt.IsZero() {
		t.Errorf("it left %+v", s)
	}
}

func TestCheckCleansUpWhenItsTerminalIsClosed(t *testing.T) {
	server := faketerdut.New(faketerdut.Options{APIKey: "hush-api"})
	release := server.Inject(faketerdut.Fault{Method: http.MethodPost, Route: switchesRoute, Hang: true})
	defer release()
	p := start(t, server, `exec "$0" check --endpoint "$1" --write`)
	awaitRequest(t, server, http.MethodPost, switchesRoute)

	p.signal(syscall.SIGHUP)
	release()
	p.expectEnd("exit status 2")
	if s := server.Snapshot(); len(s.Teams)+len(s.Users)+len(s.Schedule) > 0 {
		t.Errorf("it left %+v", s)
	}
}

func TestUnderNohupATestPageGoesOn(t *testing.T) {
	server := newPagingServer()
	p := start(t, server, `exec nohup "$0" test-page --endpoint "$1" --wait-ack 1h -o json >/dev/null`)
	awaitRequest(t, server, http.MethodGet, timelineRoute)

	p.signal(syscall.SIGHUP)
	server.ClearRequests()
	awaitRequest(t, server, http.MethodGet, timelineRoute)
	server.Edit(func(s *faketerdut.State) { s.Incidents[0].AcknowledgedAt = time.Now() })
	p.expectEnd("exit status 0")
}

func TestTheFirstSignalEndsACommandThatWaitsForItsInput(t *testing.T) {
	p := start(t, newPagingServer(), `exec "$0" shifts -f -`)
	_, err := io.WriteString(p.stdin, strings.Repeat("# More than a pipe holds, so it is being read.\n", 5000))
	must(t, err)
	p.signal(syscall.SIGTERM)
	p.expectEnd("signal: terminated")
}
