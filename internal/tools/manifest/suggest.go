package manifest

import (
	"fmt"
	"strings"
)

// Suggest gives the end of a message, such as `; did you mean "linus"?`, or "" if no known name is one slip away.
func Suggest(typed string, known []string) string {
	best := ""
	for _, name := range known {
		if oneSlip([]rune(strings.ToLower(typed)), []rune(strings.ToLower(name))) && (best == "" || name < best) {
			best = name
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// oneSlip says whether two words differ in at most one letter, or in the order of two.
func oneSlip(a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
