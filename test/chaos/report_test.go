package chaos

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// figures is what a run has to show for itself.
type figures struct {
	convergence []time.Duration
	teardown    time.Duration

	mu     sync.Mutex
	counts map[string]int
}

func (f *figures) count(what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts[what]++
}

func (f *figures) of(what string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[what]
}

func (f *figures) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text strings.Builder
	edits := 0
	for _, what := range slices.Sorted(maps.Keys(f.counts)) {
		fmt.Fprintf(&text, "%6d  %s\n", f.counts[what], what)
		if strings.HasPrefix(what, "edit:") {
			edits += f.counts[what]
		}
	}
	fmt.Fprintf(&text, "%6d  edits in all\n", edits)
	if times := slices.Sorted(slices.Values(f.convergence)); len(times) > 0 {
		fmt.Fprintf(&text, "%6d  storms, converged after %.1f s (median; %.1f to %.1f s)\n",
			len(times), times[len(times)/2].Seconds(), times[0].Seconds(), times[len(times)-1].Seconds())
	}
	if f.teardown > 0 {
		fmt.Fprintf(&text, "        deleting everything took %.1f s\n", f.teardown.Seconds())
	}
	return text.String()
}

// journal is the story of a run, for finding the cause of a failure: what the test did, and what the operator logged.
type journal struct {
	mu      sync.Mutex
	entries []entry
}

type entry struct {
	at   time.Time
	text string
}

func (j *journal) note(format string, args ...any) { j.add("TEST " + fmt.Sprintf(format, args...)) }

func (j *journal) Write(log []byte) (int, error) {
	j.add(strings.TrimSpace(string(log)))
	return len(log), nil
}

func (j *journal) add(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry{time.Now(), text})
}

// save leaves the journal, with the writes to Terdut in their places, in a file that outlasts the test.
func (j *journal) save(t *testing.T, requests []faketerdut.Request) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range slices.DeleteFunc(requests, isRead) {
		j.entries = append(j.entries, entry{r.Time, fmt.Sprintf("WRITE %s %s %s: %d", r.Method, r.Path, r.Body, r.Status)})
	}
	slices.SortStableFunc(j.entries, func(a, b entry) int { return a.at.Compare(b.at) })

	file, err := os.CreateTemp("", "terdut-chaos-*.log") //nolint:usetesting // t.TempDir is removed with the test.
	if !assert.NoError(t, err) {
		return
	}
	for _, e := range j.entries {
		fmt.Fprintln(file, e.at.Format("15:04:05.000"), e.text)
	}
	assert.NoError(t, file.Close())
	t.Logf("The journal is in %s", file.Name())
}
