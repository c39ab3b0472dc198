package printable_test

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

func TestOnlyWhatCannotBePrintedIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		`Zoë's "team" \ 支払い`:  `Zoë's "team" \ 支払い`,
		"a\r\n::error::b":     `a\r\n::error::b`,
		"\x1b[2J\t\x7f\u0085": `\x1b[2J\t\x7f\u0085`,
		"\u202eabc\u2028":     `\u202eabc\u2028`,
		"\x9b":                "\ufffd",
	} {
		if got := printable.Line(text); got != want || printable.Line(got) != want {
			t.Errorf("Line(%q) = %q, want %q, also when escaped again", text, got, want)
		}
	}
}

func TestLinesKeepsOnlyLineFeeds(t *testing.T) {
	if got, want := printable.Lines("a\r\nb\x1b\n"), "a\\r\nb\\x1b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
