package layouts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// TestMain puts terdut-operator and kubectl on PATH, and keeps the developer's own settings from them and from git.
func TestMain(m *testing.M) {
	operator, err := sandbox.BuildOperator(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	operatorDir = filepath.Dir(operator)
	prependToPath(install("sandbox-binaries.sh"))
	for _, name := range []string{"TERDUT_ENDPOINT", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		os.Unsetenv(name)
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0") // Or each run would sleep for a second as it exits.
	m.Run()
}

// operatorDir has the terdut-operator that was built for these tests.
var operatorDir string

// prependToPath keeps operatorDir first, since bin has Helm and may have a terdut-operator from an earlier build.
func prependToPath(dir string) { os.Setenv("PATH", operatorDir+":"+dir+":"+os.Getenv("PATH")) }

// install runs a script in hack, which prints the directory of the programs that it installs.
func install(script string, args ...string) string {
	cmd := exec.CommandContext(context.Background(), "../../hack/"+script, args...)
	cmd.Stderr = os.Stderr
	dir, err := cmd.Output()
	if err != nil {
		log.Fatal(err)
	}
	return strings.TrimSpace(string(dir))
}

// files has contents by path. A path that ends in a slash stands for a whole folder, and can only be gone.
type files map[string]string

const (
	gone = "(gone)"
	// linkTo starts the content of a symbolic link.
	linkTo = "-> "
)

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// repository has a branch main, and has the branch edit checked out.
type repository struct {
	t   *testing.T
	dir string
	// temp is the TMPDIR of its commands.
	temp string
}

func newRepository(t *testing.T, main files) *repository {
	t.Helper()
	r := &repository{t, filepath.Join(t.TempDir(), "our config"), t.TempDir()}
	require.NoError(t, os.Mkdir(r.dir, 0o700))
	r.sh("git init -q -b main")
	r.commit(main, "Start")
	r.sh("git checkout -q -b edit")
	return r
}

func (r *repository) write(changes files) {
	r.t.Helper()
	for name, content := range changes {
		path := filepath.Join(r.dir, name)
		require.NoError(r.t, os.RemoveAll(path))
		if content == gone {
			continue
		}
		require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(content, linkTo); isLink {
			require.NoError(r.t, os.Symlink(target, path))
		} else {
			require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
}

func (r *repository) commit(changes files, message string) {
	r.t.Helper()
	r.write(changes)
	r.sh("git add -A && git commit -q --allow-empty -m '" + message + "'")
}

func (r *repository) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), "TMPDIR="+r.temp, "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test",
		"GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_EMAIL=test@example.com")
	return cmd
}

// sh runs a line of shell that must succeed.
func (r *repository) sh(line string) string {
	r.t.Helper()
	output, err := r.command(line).CombinedOutput()
	require.NoError(r.t, err, "%s\n%s", line, output)
	return string(output)
}

// outcome is what a plan should do. The zero value is a plan that passes and changes nothing.
type outcome struct {
	// blocks has the ids that block, and changes the number of changes in a plan that passes.
	blocks  []string
	changes int
	// refused is a part of the error, if there should be no plan.
	refused string
	// says is a part of the JSON, or a further part of the error.
	says string
}

func blocks(ids ...string) outcome { return outcome{blocks: ids} }

func (o outcome) saying(text string) outcome {
	o.says = text
	return o
}

// planBranch starts most of the lines that the tests run.
const planBranch = "terdut-operator plan --base main "

// expect runs a line of shell that ends in a plan. The plan must leave no temporary file, whatever its outcome.
func (r *repository) expect(line string, want outcome) {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := r.command(line + " -o json")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.t.Fatal(err)
	}
	status, output := cmd.ProcessState.ExitCode(), stdout.String()+stderr.String()
	r.expectNoTemporaryFiles()
	assert.Contains(r.t, output, want.says, line)
	if want.refused != "" {
		assert.Equal(r.t, 2, status, "%s\n%s", line, output)
		assert.Contains(r.t, stderr.String(), want.refused, line)
		return
	}

	var report struct {
		Blocking []struct{ ID string }
		Changes  []json.RawMessage
	}
	require.NoError(r.t, json.Unmarshal(stdout.Bytes(), &report), "%s\n%s", line, output)
	var ids []string
	for _, finding := range report.Blocking {
		ids = append(ids, finding.ID)
	}
	require.ElementsMatch(r.t, want.blocks, ids, "%s\n%s", line, output)
	assert.Equal(r.t, min(len(ids), 1), status, line)
	if ids == nil {
		assert.Len(r.t, report.Changes, want.changes, "%s\n%s", line, output)
	}
}

func (r *repository) expectNoTemporaryFiles() {
	r.t.Helper()
	left, err := os.ReadDir(r.temp)
	require.NoError(r.t, err)
	assert.Empty(r.t, left)
}

// pullRequest is an edit of a layout.
type pullRequest struct {
	// main has what the layout has beside its usual files, and edit what the branch changes.
	main, edit files
	// flags replaces the layout's usual ones.
	flags string
	want  outcome
}

func try(t *testing.T, layout files, flags string, requests map[string]pullRequest) {
	t.Helper()
	t.Parallel()
	for name, request := range requests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(t, layout.with(request.main))
			r.commit(request.edit, "Edit")
			r.expect(planBranch+cmp.Or(request.flags, flags), request.want)
			assert.Empty(t, r.sh("git status --porcelain"))
		})
	}
}
