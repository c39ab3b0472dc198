package deadman

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/labels"
)

// A matcher is assumed to be comma-separated label=value terms, with none of Prometheus's braces,
// quotes or operators. It is always sent as it was written.

var (
	plainTerm = regexp.MustCompile(`^\s*([^\s{}"'=!~]+)\s*=\s*([^\s"'=~].*?)\s*$`)
	// alertName finds the name in Watchdog and in Watchdog{cluster="prod"}.
	alertName = regexp.MustCompile(`^\s*(\w+)\s*(\{|$)`)
)

// parseMatcher gives the labels that a matcher asks for, or false if it is not of the assumed form.
func parseMatcher(matcher string) (labels.Set, bool) {
	wanted := labels.Set{}
	for term := range strings.SplitSeq(matcher, ",") {
		parts := plainTerm.FindStringSubmatch(term)
		if parts == nil || wanted.Has(parts[1]) && wanted[parts[1]] != parts[2] {
			return nil, false
		}
		wanted[parts[1]] = parts[2]
	}
	return wanted, true
}

// plainSpelling advises how to write a matcher that parseMatcher refuses.
func plainSpelling(matcher string) string {
	bare := strings.NewReplacer("{", "", "}", "", `"`, "", "'", "").Replace(alertName.ReplaceAllString(matcher, "alertname=$1,"))
	if wanted, ok := parseMatcher(strings.Trim(bare, ", \t\n")); ok {
		return "as " + wanted.String()
	}
	return "without regular expressions or negations, as in alertname=Watchdog,cluster=prod-eu"
}

// sameMatcher says whether two matchers differ only in spaces, quotes, braces or the order of their terms. Terdut may
// normalise these. Any other difference means that Terdut has not stored the matcher that was sent.
func sameMatcher(a, b string) bool { return a == b || slices.Equal(bareTerms(a), bareTerms(b)) }

func bareTerms(matcher string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`"'{}`, r) {
			return -1
		}
		return r
	}, matcher)
	return slices.Sorted(strings.FieldsFuncSeq(bare, func(r rune) bool { return r == ',' }))
}

// Labels gives the labels that a matcher asks for, or false if the matcher is not label=value terms.
func Labels(matcher string) (labels.Set, bool) { return parseMatcher(matcher) }
