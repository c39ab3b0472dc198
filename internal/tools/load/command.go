package load

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

const (
	// maxComplaint is how much of the end of a command's standard error is shown.
	maxComplaint = 4 << 10
	// gracePeriod is how long a command has to end after it is told to, and to close its output after it has ended.
	gracePeriod = 2 * time.Second
)

// run gives what a program prints in the version's directory. The name is for errors.
func (v *version) run(ctx context.Context, name, program string, args ...string) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, program, args...)
	output, input := io.Pipe()
	var complaint tail
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = v.dir, v.env, input, &complaint

	// Whatever the program starts must end with it, or it could write into a directory that is being removed.
	signalAll := func(signal syscall.Signal) error { return syscall.Kill(-cmd.Process.Pid, signal) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel, cmd.WaitDelay = func() error { return signalAll(syscall.SIGTERM) }, gracePeriod
	if err := cmd.Start(); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		_ = input.Close()
	}()

	text, readErr := manifest.ReadText("the output of "+name, output)
	_ = output.Close()
	stop()
	err := <-ended
	_ = signalAll(syscall.SIGKILL)
	if readErr != nil {
		return "", readErr
	}
	if err != nil {
		return "", &detailedError{fmt.Sprintf("%s failed (%v)", name, err), complaint.lines()}
	}
	return text, nil
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(more []byte) (int, error) {
	t.text = append(t.text, more...)
	t.text = t.text[max(0, len(t.text)-maxComplaint):]
	return len(more), nil
}

// topic matches a field such as ntfyTopic with its value, as a renderer may quote it from a manifest.
var topic = regexp.MustCompile(`(?i)(topic\\?["']?\s*[:=]\s*)[^\s,}\]]+`)

// lines puts a mark before each line, so that none can pass for a command to a CI runner.
func (t *tail) lines() (lines []string) {
	for line := range strings.Lines(topic.ReplaceAllString(string(t.text), "${1}(hidden)")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, "| "+line)
		}
	}
	return lines
}

var plainWord = regexp.MustCompile(`^[\w./@:=+-]+$`)

// quote writes a word for the shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
