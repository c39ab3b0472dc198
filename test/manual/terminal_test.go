package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// terminal is a reader's shell. It starts at the top of the checkout, and keeps its variables and its directory
// from one command to the next.
type terminal struct {
	t       *testing.T
	cluster *sandbox.Cluster
	home    string
}

func newTerminal(t *testing.T, cluster *sandbox.Cluster) *terminal {
	t.Helper()
	term := &terminal{t: t, cluster: cluster, home: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(term.home, "state"), nil, 0o600))
	term.run(`export HOME=` + term.home + ` TMPDIR=` + term.home + ` no_proxy=127.0.0.1
		unset XDG_CONFIG_HOME TERDUT_ENDPOINT
		git config --global user.name test && git config --global user.email test@example.com`)
	return term
}

// try gives all that the commands print. It stops at the first one that fails.
func (term *terminal) try(commands string) (string, error) {
	const shell = `exec 2>&1; . "$0"; trap '{ export -p; printf "cd %q\n" "$PWD"; } > "$0"' EXIT; eval "$1"`
	return term.cluster.Run(term.t.Context(), "", "bash", "-ec", shell, filepath.Join(term.home, "state"), commands)
}

func (term *terminal) run(commands string) string {
	term.t.Helper()
	printed, err := term.try(commands)
	require.NoError(term.t, err, printed)
	return printed
}

// follow does what the blocks of a page say:
//
//   - It runs a block of sh, which must print the block of text that comes next, or else nothing.
//   - It saves a block of yaml under the name in its first line.
//   - It makes the edit in a block of diff, to the file named in its first line.
//
// prepare sees the commands first, to do what happens beside the reader's terminal. It returns the commands to run.
func (term *terminal) follow(path string, prepare func(commands string) string) {
	blocks := readPage(term.t, path).fenced
	for i, block := range blocks {
		firstLine, rest, _ := strings.Cut(block.text, "\n")
		switch block.language {
		case "sh":
			var shown string
			if i+1 < len(blocks) && blocks[i+1].language == "text" {
				shown = blocks[i+1].text
			}
			printed, err := term.try(prepare(block.text))
			term.t.Logf("%s%s", block.text, printed)
			if strings.HasPrefix(shown, "Blocked.") {
				require.ErrorContains(term.t, err, "exit status 1")
			} else {
				require.NoError(term.t, err)
			}
			assertShown(term.t, shown, printed)
		case "yaml":
			file := term.file(strings.TrimPrefix(firstLine, "# "))
			require.NoError(term.t, os.WriteFile(file, []byte(block.text), 0o600))
		case "diff":
			term.edit(term.file(strings.TrimPrefix(firstLine, "--- ")), rest)
		}
	}
}

// file gives the path of a file in the terminal's directory.
func (term *terminal) file(name string) string {
	return filepath.Join(strings.TrimSpace(term.run("pwd")), name)
}

func (term *terminal) edit(file, diff string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	content, err := os.ReadFile(file)
	require.NoError(term.t, err)
	require.Equal(term.t, 1, strings.Count(string(content), before.String()), "the diff must fit %s once", file)
	edited := strings.Replace(string(content), before.String(), after.String(), 1)
	require.NoError(term.t, os.WriteFile(file, []byte(edited), 0o600))
}

var (
	spaces = regexp.MustCompile(` +`)
	// age is the last column of kubectl's tables.
	age = regexp.MustCompile(`(?m)  (\d+[ms])+$`)
)

// assertShown compares what a page shows with what was printed, apart from ages and the width of columns. In the page,
// "..." stands for any text within a line or, alone on its line, for any lines.
func assertShown(t *testing.T, shown, printed string) {
	t.Helper()
	plain := func(text string) string { return spaces.ReplaceAllString(age.ReplaceAllString(text, " AGE"), " ") }
	var pattern strings.Builder
	for line := range strings.Lines(plain(shown)) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"))
		}
	}
	assert.True(t, regexp.MustCompile("^"+pattern.String()+"$").MatchString(plain(printed)),
		"the page shows:\n%s\nbut this was printed:\n%s", shown, printed)
}
