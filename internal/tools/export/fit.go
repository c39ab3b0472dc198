package export

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// The limits of the schemas. A test compares them with the generated CRDs.
const (
	maxName        = 512
	maxMatcher     = 2048
	maxSeverity    = 63
	maxEmail       = 320
	maxMembers     = 500
	maxLevels      = 20
	maxTargets     = 50
	maxRepeatCount = 100
)

// fitText refuses a text that the schema would refuse, or that the operator would change before sending it.
func fitText(field, text string, longest int) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("its %s is empty", field)
	case strings.TrimSpace(text) != text:
		return fmt.Errorf("its %s has space around it, which the operator would drop", field)
	case utf8.RuneCountInString(text) > longest:
		return fmt.Errorf("its %s is longer than %d characters", field, longest)
	default:
		return nil
	}
}

func fitCount(what string, count, least, most int64) error {
	if count < least || count > most {
		return fmt.Errorf("it has %d %s, and a manifest holds %d to %d", count, what, least, most)
	}
	return nil
}

func fitSeverity(severity string) error {
	if severity != strings.ToLower(severity) {
		return errors.New("its severity has capitals, which the operator would change")
	}
	return fitText("severity", severity, maxSeverity)
}

func fitLadder(ladder terdut.Escalation) error {
	var badTopic error
	if ladder.FallbackTopic != "" && !terdut.IsTopic(ladder.FallbackTopic) {
		badTopic = errors.New("ntfy refuses its fallback topic; correct that in Terdut")
	}
	return cmp.Or(
		fitCount("levels", int64(len(ladder.Levels)), 1, maxLevels),
		fitCount("repeats", ladder.RepeatCount, 0, maxRepeatCount),
		badTopic,
	)
}

var emailPattern = regexp.MustCompile(`.@.`)

func fitsEmail(email string) bool {
	return emailPattern.MatchString(email) && utf8.RuneCountInString(email) <= maxEmail
}

// nameSet holds, for each name, the id that the operator would find under it.
type nameSet map[string]int64

// claim records that an id has a name. It fails if a lower id has the same name, since the operator would adopt that
// one, or if a manifest cannot hold the name. Call it in the order of the ids.
func (s nameSet) claim(name string, id int64) error {
	if first, taken := s[name]; taken && name != "" {
		return fmt.Errorf("id %d has the same name; rename one of them in Terdut", first)
	}
	s[name] = id
	return fitText("name", name, maxName)
}

// duration spells seconds as a person would, such as 1h30m.
func duration(seconds int64) (v1alpha1.Duration, error) {
	var text v1alpha1.Duration
	left := seconds
	for _, unit := range []struct {
		seconds int64
		suffix  string
	}{{24 * 60 * 60, "d"}, {60 * 60, "h"}, {60, "m"}, {1, "s"}} {
		if count := left / unit.seconds; count > 0 {
			text += v1alpha1.Duration(fmt.Sprint(count, unit.suffix))
			left %= unit.seconds
		}
	}
	if _, err := text.Parse(); err != nil {
		return "", fmt.Errorf("its timeout of %d seconds is out of range", seconds)
	}
	return text, nil
}
