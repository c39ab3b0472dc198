package main

import (
	"regexp"
	"slices"
	"strings"
)

const rulesKeyword = "x-kubernetes-validations"

// translateRules replaces each CEL rule that JSON Schema can state by the keyword that states it. The rule's message
// goes beside the keyword, under the name where yaml-language-server looks for a pattern's message.
func translateRules(node schema) {
	rules, _ := node[rulesKeyword].([]any)
	rules = slices.DeleteFunc(rules, func(rule any) bool {
		keyword, value := translate(rule.(schema)["rule"].(string), node["type"])
		if keyword == "" || node[keyword] != nil {
			return false
		}
		node[keyword], node[keyword+"ErrorMessage"] = value, rule.(schema)["message"]
		return true
	})
	node[rulesKeyword] = rules
	if len(rules) == 0 {
		delete(node, rulesKeyword)
	}
}

// translate gives the keyword and the value that mean the same as a rule, or "" if there are none.
func translate(rule string, valueType any) (keyword string, value any) {
	if valueType == "array" && rule == "size(self) > 0" {
		return "minItems", 1
	}
	var patterns []string
	for term := range strings.SplitSeq(rule, " || ") {
		pattern := patternOf(term)
		if valueType != "string" || pattern == "" {
			return "", nil
		}
		patterns = append(patterns, pattern)
	}
	return "pattern", strings.Join(patterns, "|")
}

// textTest matches a term such as self.matches('^[a-z]+$'), self.contains('x') or self == 'x'. The text may have no
// escapes.
var textTest = regexp.MustCompile(`^self(?:\.(matches|contains)\('([^'\\]*)'\)| == '([^'\\]*)')$`)

// patternOf gives the regular expression that accepts the same texts as one term of a rule, or "" if there is none.
func patternOf(term string) string {
	parts := textTest.FindStringSubmatch(term)
	switch {
	case term == "size(self) == 0":
		return "^$"
	case parts == nil:
		return ""
	case parts[1] == "matches":
		// Editors use JavaScript's regular expressions, which lack the POSIX classes. Their \s has more characters.
		return strings.ReplaceAll(parts[2], "[:space:]", `\t\n\v\f\r `)
	case parts[1] == "contains":
		return regexp.QuoteMeta(parts[2])
	default:
		return "^" + regexp.QuoteMeta(parts[3]) + "$"
	}
}
