package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// This file repeats in Go the CEL rules of the CRDs that JSON Schema cannot state, since an interpreter for CEL would
// add megabytes to the binary. Each function must accept exactly what its rule accepts, even where the operator is
// stricter. The tests in test/schemas compare them with a real API server.

// rule is a CEL rule of a schema.
type rule struct {
	message string
	// holds is the rule's counterpart. It is nil for a rule that compares an edit with the stored object.
	holds func(value any) bool
}

// counterparts has the function for each rule, under the first words of the rule's message.
var counterparts = map[string]func(any) bool{
	"must be a duration with a unit, in whole seconds and above zero": on(isDuration),
	"must be a duration with a unit, in whole seconds, such as 0s":    on(isDelay),

	"must be at least 3m":               on(isLongEnoughForAHeartbeat),
	"must be a time with its zone":      on(isTimestamp),
	"must be a day of the week":         on(isWeekday),
	"must be a topic that ntfy accepts": on(isTopicOrBlank),

	"pauseFrom needs a pauseUntil":  on(isPause),
	"from must not be after to":     on(isRangeOfDays),
	"must be {type: OnCall}":        on(isTarget),
	"the prefix terdut.ryuvia.com/": on(hasNoLabelOfOurs),
	"... stands for all labels":     on(isGrouping),
	"teamID only refers to a team":  on(refersOrDeclares),
	"give either teamRef":           on(hasTeamOrServer),
	"give either secretName":        notBoth("secretName", "existingURLSecretRef"),
	"give either ntfyTopic":         notBoth("ntfyTopic", "ntfyTopicSecretRef"),
}

// UnmarshalJSON reads a rule's message, and finds its counterpart.
func (r *rule) UnmarshalJSON(data []byte) error {
	var written struct{ Message string }
	err := json.Unmarshal(data, &written)
	r.message = written.Message
	for start, holds := range counterparts {
		if strings.HasPrefix(r.message, start) {
			r.holds = holds
		}
	}
	return err
}

// on adapts a function to a value whose type the schema has already checked.
func on[T any](holds func(T) bool) func(any) bool {
	return func(value any) bool { return holds(value.(T)) }
}

var (
	// Prometheus's durations have days and weeks. Go's have fractions, and their units may come in any order.
	prometheusDuration = regexp.MustCompile(`^(\d{1,3}w)?(\d{1,4}d)?(\d{1,5}h)?(\d{1,7}m)?(\d{1,9}s)?$`)
	goDuration         = regexp.MustCompile(`^(\d{1,5}(\.\d+)?[hms]|\d{1,12}ms|\d{1,15}[nuµ]s)+$`)
	timestamp          = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$`)
)

func isDuration(text string) bool { return strings.ContainsAny(text, "123456789") && isDelay(text) }

func isDelay(text string) bool {
	if prometheusDuration.MatchString(text) {
		return true
	}
	length, err := time.ParseDuration(text)
	return err == nil && length%time.Second == 0 && goDuration.MatchString(text)
}

func isLongEnoughForAHeartbeat(text string) bool {
	length, err := time.ParseDuration(text)
	return !goDuration.MatchString(text) || err == nil && length >= 3*time.Minute
}

func isTimestamp(text string) bool {
	const lastYearOfCEL = 9999
	moment, err := v1alpha1.Timestamp(text).Parse()
	return err == nil && timestamp.MatchString(text) && moment.After(time.Unix(0, 0)) && moment.Year() <= lastYearOfCEL
}

func isWeekday(text string) bool {
	_, err := v1alpha1.Weekday(text).Parse()
	isASCII := utf8.RuneCountInString(text) == len(text) // Parse would take İ for the capital of i.
	return err == nil && isASCII
}

func isTopicOrBlank(text string) bool {
	topic := strings.TrimSpace(text)
	return topic == "" || terdut.IsTopic(topic)
}

func isPause(fields map[string]any) bool {
	const longest = 30 * 24 * time.Hour
	fromText, hasFrom := fields["pauseFrom"].(string)
	if !hasFrom {
		return true
	}
	untilText, hasUntil := fields["pauseUntil"].(string)
	from, _ := v1alpha1.Timestamp(fromText).Parse() // Each field has passed its own rule.
	until, _ := v1alpha1.Timestamp(untilText).Parse()
	return hasUntil && until.After(from) && until.Sub(from) <= longest
}

func isRangeOfDays(fields map[string]any) bool {
	from, _ := fields["from"].(string)
	to, hasEnd := fields["to"].(string)
	return !hasEnd || from[:len(time.DateOnly)] <= to[:len(time.DateOnly)]
}

func isTarget(fields map[string]any) bool {
	return (fields["username"] != nil) == (fields["type"] == "User")
}

func hasNoLabelOfOurs(labels map[string]any) bool {
	for name := range labels {
		if strings.HasPrefix(name, v1alpha1.SchemeGroupVersion.Group+"/") {
			return false
		}
	}
	return true
}

func isGrouping(labels []any) bool { return len(labels) < 2 || !slices.Contains(labels, "...") }

func refersOrDeclares(team map[string]any) bool {
	return team["teamID"] == nil || team["name"] == nil && team["members"] == nil
}

func hasTeamOrServer(schedule map[string]any) bool {
	return (schedule["teamRef"] == nil) != (schedule["serverRef"] == nil)
}

func notBoth(one, other string) func(any) bool {
	return on(func(fields map[string]any) bool { return fields[one] == nil || fields[other] == nil })
}
