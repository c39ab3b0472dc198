package main

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

// asDemo makes the test binary run main, so that signals and exit codes are the real ones.
const asDemo = "DEMO_TEST_AS_DEMO"

func TestMain(m *testing.M) {
	if os.Getenv(asDemo) != "" {
		main()
		return
	}
	m.Run()
}

func TestTheStoryFitsAScreen(t *testing.T) {
	d := start(t)

	require.Zero(t, d.wait(), d.output)
	assert.Regexp(t, `(?s)prometheus +True +Applied +False.*prometheus +True +Applied +True`, d.output)
	assert.Contains(t, d.output, `restored "default/prometheus", with id 2`)
	assert.Contains(t, d.output, "-/+ switch default/prometheus -> default/watchdog")
	assert.Regexp(t, `It pages ada, who is on call`, d.output)
	assert.Contains(t, d.output, "Every step passed")
	_, told, _ := strings.Cut(d.output, "\n1. ")
	assert.Less(t, strings.Count(told, "\n"), 45)
}

func TestCtrlCLeavesNothing(t *testing.T) {
	d := start(t)
	d.readUntil("1. ")

	d.pressCtrlC()

	assert.Equal(t, exitInterrupted, d.wait(), d.output)
}

func TestAFailedStepFailsTheDemo(t *testing.T) {
	d := start(t)
	d.readUntil("1. ")

	operator := regexp.MustCompile(`(?m)^ *(\d+) .*terdut-operator run`).FindStringSubmatch(d.processes())
	require.NotNil(t, operator)
	pid, err := strconv.Atoi(operator[1])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))

	assert.Equal(t, exitFailed, d.wait(), d.output)
	assert.Regexp(t, `FAILED: step \d: the operator has exited`, d.output)
}

func TestDevPrintsCommandsThatWork(t *testing.T) {
	d := start(t, "-dev")
	d.readUntil("Ctrl-C stops everything")

	var script []string
	for _, command := range regexp.MustCompile(`(?m)^  (\S.*)$`).FindAllStringSubmatch(d.output, -1) {
		script = append(script, command[1])
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", strings.Join(script, "\n"))
	shell.Env = append(os.Environ(), "KUBECACHEDIR="+t.TempDir(), "no_proxy=127.0.0.1")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Contains(t, string(output), "Terdut paged ada")
	d.readUntil(`PAGE for ada, on the ntfy topic ada-pages: "terdut-operator-test-page-`)

	d.pressCtrlC()
	assert.Zero(t, d.wait(), d.output)
}

func TestDevShowsEachPageOnceAndWhenItIsSent(t *testing.T) {
	opened := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	ladder := []faketerdut.Page{
		{Username: "ada", Topic: "ada-pages"},
		{After: 5 * time.Minute, Username: "without-a-topic"},
		{After: 5 * time.Minute, Topic: "everyone"},
	}
	incidents := []faketerdut.Incident{
		{ID: 1, Title: "open", OpenedAt: opened, Pages: ladder},
		{ID: 2, Title: "over", OpenedAt: opened, Pages: ladder, ResolvedAt: opened.Add(time.Second)},
	}
	rung := phones{}

	assert.Equal(t, `PAGE for ada, on the ntfy topic ada-pages: "open"
PAGE for ada, on the ntfy topic ada-pages: "over"
`, rung.newPages(incidents, opened.Add(time.Minute)))
	assert.Empty(t, rung.newPages(incidents, opened.Add(2*time.Minute)))
	assert.Equal(t, `PAGE for the team, on the ntfy topic everyone: "open"
`, rung.newPages(incidents, opened.Add(time.Hour)))
}

// demo is a run of the program whose files, and so the arguments of whose processes, are all under dir.
type demo struct {
	t      *testing.T
	cmd    *exec.Cmd
	dir    string
	lines  *bufio.Scanner
	output string
}

func start(t *testing.T, args ...string) *demo {
	t.Helper()
	d := &demo{t: t, cmd: exec.CommandContext(t.Context(), os.Args[0], args...), dir: t.TempDir()}
	d.cmd.Env = append(os.Environ(), asDemo+"=1", "TMPDIR="+d.dir)
	d.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := d.cmd.StdoutPipe()
	require.NoError(t, err)
	d.cmd.Stderr, d.lines = d.cmd.Stdout, bufio.NewScanner(stdout)
	require.NoError(t, d.cmd.Start())
	return d
}

func (d *demo) read() bool {
	more := d.lines.Scan()
	d.output += d.lines.Text() + "\n"
	return more
}

func (d *demo) readUntil(text string) {
	d.t.Helper()
	for !strings.Contains(d.output, text) {
		require.True(d.t, d.read(), "the demo ended before it said %q:\n%s", text, d.output)
	}
	require.Contains(d.t, d.processes(), "kube-apiserver")
}

// pressCtrlC signals the whole group, as a terminal does.
func (d *demo) pressCtrlC() {
	require.NoError(d.t, syscall.Kill(-d.cmd.Process.Pid, syscall.SIGINT))
}

// wait gives the exit code, and makes sure that no process and no file is left.
func (d *demo) wait() int {
	d.t.Helper()
	for more := true; more; {
		more = d.read()
	}
	_ = d.cmd.Wait() // The outcome is kept in ProcessState.
	assert.Eventually(d.t, func() bool { return d.processes() == "" }, playground.Patience, 50*time.Millisecond)
	left, err := os.ReadDir(d.dir)
	require.NoError(d.t, err)
	assert.Empty(d.t, left)
	return d.cmd.ProcessState.ExitCode()
}

func (d *demo) processes() (ours string) {
	all, err := exec.CommandContext(d.t.Context(), "ps", "-Aww", "-o", "pid=,args=").Output()
	assert.NoError(d.t, err)
	for line := range strings.Lines(string(all)) {
		if strings.Contains(line, d.dir) {
			ours += line
		}
	}
	return ours
}
