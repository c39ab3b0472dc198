package plan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// monday is the day on which the rotations of testdata/on-call.yaml start.
var monday = time.Date(2027, 2, 1, 9, 0, 0, 0, time.UTC)

// repository is the text of some manifests.
type repository string

func sample(t *testing.T) repository {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "on-call.yaml"))
	must(t, err)
	return repository(text)
}

// edited replaces each first string, wherever it is, by the one after it.
func (r repository) edited(t *testing.T, pairs ...string) repository {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(string(r), pairs[i]) {
			t.Fatalf("the files have no %q", pairs[i])
		}
		r = repository(strings.ReplaceAll(string(r), pairs[i], pairs[i+1]))
	}
	return r
}

// without drops the documents that match.
func (r repository) without(pattern string) repository {
	var kept []string
	for document := range strings.SplitSeq(string(r), "---\n") {
		if !regexp.MustCompile("(?s)" + pattern).MatchString(document) {
			kept = append(kept, document)
		}
	}
	return repository(strings.Join(kept, "---\n"))
}

func (r repository) with(kind, rest string) repository {
	return r + repository("---\napiVersion: terdut.ryuvia.com/v1alpha1\nkind: "+kind+"\n"+rest+"\n")
}

func (r repository) read(t *testing.T) *manifest.Set {
	t.Helper()
	if r == "" {
		return nil
	}
	file, err := manifest.Parse("standard input", string(r), "default")
	must(t, err)
	return manifest.NewSet(file)
}

func planOf(t *testing.T, files, old repository) *Report {
	t.Helper()
	report, err := Make(t.Context(), Input{New: files.read(t), Old: old.read(t), Now: monday, DefaultNamespace: "default"})
	must(t, err)
	return report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var footer = regexp.MustCompile(`(?m)^(To allow|A manifest that|Assumed to exist|Not checked)`)

// says compares a report's text up to how to allow and the footnotes, whatever its indentation and columns.
func says(t *testing.T, report *Report, want string) {
	t.Helper()
	got := footer.Split(strings.ReplaceAll(report.Text(), "standard input:", "line "), 2)[0]
	if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(want), " ") {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
