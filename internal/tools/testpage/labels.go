package testpage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// labelName allows no operator, so that a matcher such as severity!=info is not mistaken for a label.
var labelName = regexp.MustCompile(`^[\pL\pN_./:-]+$`)

// ParseLabels reads the NAME=VALUE pairs of --label.
func ParseLabels(pairs []string) (map[string]string, error) {
	const most, longest = 100, 4096
	if len(pairs) > most {
		return nil, fmt.Errorf("--label may be given at most %d times", most)
	}
	labels := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case !labelName.MatchString(name) || value == "" || !utf8.ValidString(value) || len(pair) > longest:
			return nil, fmt.Errorf("--label must be NAME=VALUE in at most %d bytes, such as namespace=payments, not %.60q", longest, pair)
		case name == "alertname":
			return nil, errors.New("--label cannot set alertname: the test alert has its own, so that it cannot be taken for a real one")
		case labels[name] != "":
			return nil, fmt.Errorf("the label %s is given twice", name)
		}
		labels[name] = value
	}
	return labels, nil
}
