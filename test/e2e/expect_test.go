package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const (
	// patience only bounds a test that fails, so it allows for a very slow machine.
	patience     = 90 * time.Second
	pollInterval = 100 * time.Millisecond
)

// eventually waits until the check holds.
func (w *world) eventually(what string, check func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !check(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// awaitEqual waits until get returns what is wanted, and otherwise shows the last difference.
func awaitEqual[T any](t *testing.T, what string, get func() T, want T) {
	t.Helper()
	got := get()
	for deadline := time.Now().Add(patience); difference(got, want) != "" && time.Now().Before(deadline); got = get() {
		time.Sleep(pollInterval)
	}
	equal(t, what, got, want)
}

// equal ends the test on a difference, since the rest of a story would make no sense.
func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := difference(got, want); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func difference[T any](got, want T) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty())
}

// says expects the text to hold all the phrases.
func says(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	if !containsAll(text, phrases) {
		t.Fatalf("%s should say %q, but says:\n%s", what, phrases, text)
	}
}

func containsAll(text string, phrases []string) bool {
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			return false
		}
	}
	return true
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
