// Package printable escapes text that comes from a file or a server, so that a terminal or a CI log shows the text and
// does not act on it.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line gives the text on one line. Each character that is not printable is written as in Go, such as \n or \u202e.
// Escaping a text twice changes nothing more.
func Line(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}

// Lines is Line for a text whose line breaks are to be kept.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
