package manifest

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// MaxText is the most that is read of one file, or of one command's output.
const MaxText = 32 << 20

// tidy gives every line the same ending, and drops the byte-order marks of files that were joined into one.
var tidy = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// ReadText decodes as kubectl does: UTF-8, or UTF-16 after a byte-order mark. The name is for errors.
func ReadText(name string, from io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(from, MaxText+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	case len(content) > MaxText:
		return "", fmt.Errorf("%s: it is larger than %d MiB", name, MaxText>>20)
	}
	// The decoder never fails, since it replaces what it cannot read.
	content, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	text := string(content)
	if strings.Contains(text, "\x00") {
		const advice = "it is not UTF-8 text, but perhaps UTF-16 without a byte-order mark; save it as UTF-8"
		return "", fmt.Errorf("%s: %s", name, advice)
	}
	if strings.ContainsAny(text, "\r\ufeff") {
		text = tidy.Replace(text)
	}
	return text, nil
}

var ourKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Terdut`)

// Mentions says whether a text names the operator's API group, or has one of its kinds.
func Mentions(text string) bool {
	return strings.Contains(text, v1alpha1.SchemeGroupVersion.Group) || ourKind.MatchString(text)
}

// section is a part of a text that can be parsed alone.
type section struct {
	text string
	// linesBefore is the number of lines between the start of the whole text and the section.
	linesBefore int
}

// sections cuts a text before each line that starts a YAML document.
func sections(text string) []section {
	var found []section
	var start, end, linesBefore int
	var previous string
	for line := range strings.Lines(text) {
		rest, isMarker := strings.CutPrefix(line, "---")
		isMarker = isMarker && (rest == "" || strings.ContainsAny(rest[:1], " \t\n"))
		if isMarker && !strings.HasPrefix(previous, "%") { // A directive such as %YAML belongs to the next document.
			found = append(found, section{text[start:end], linesBefore})
			linesBefore += strings.Count(text[start:end], "\n")
			start = end
		}
		end += len(line)
		previous = line
	}
	return append(found, section{text[start:], linesBefore})
}
