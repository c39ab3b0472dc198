package load

import (
	"errors"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// detailedError has further lines, such as what a command complained of.
type detailedError struct {
	summary string
	details []string
}

func (e *detailedError) Error() string { return e.summary }

func detailsOf(err error) []string {
	if detailed, ok := errors.AsType[*detailedError](err); ok {
		return detailed.details
	}
	return nil
}

// escapedError shows an error and its details so that no terminal or CI log acts on them.
type escapedError struct{ err error }

func (e escapedError) Unwrap() error { return e.err }

func (e escapedError) Error() string {
	lines := []string{printable.Line(e.err.Error())}
	for _, detail := range detailsOf(e.err) {
		lines = append(lines, "  "+printable.Line(detail))
	}
	return strings.Join(lines, "\n")
}

// oneLine gives an error of the old version with its details, and without the temporary directory.
func (v *version) oneLine(err error) string {
	text := err.Error()
	if details := detailsOf(err); len(details) > 0 {
		text += " " + strings.Join(details, " ")
	}
	if v.top != "" {
		text = strings.ReplaceAll(text, v.top+"/", "")
	}
	return text
}
