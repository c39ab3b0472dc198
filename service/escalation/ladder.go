package escalation

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/people"
)

// Mentions gives every username in a spec.
func Mentions(spec v1alpha1.TerdutEscalationRuleSpec) (mentions []people.Mention) {
	for i, level := range spec.Levels {
		for j, target := range level.Targets {
			if target.Type == v1alpha1.TargetUser {
				field := fmt.Sprintf("spec.levels[%d].targets[%d].username", i, j)
				mentions = append(mentions, people.Mention{Field: field, Username: target.Username})
			}
		}
	}
	return mentions
}

// desiredLadder is the ladder that a spec asks for, without any missing users.
type desiredLadder struct {
	terdut.Escalation
	usernames   []string
	pagesOnCall bool
	nextLevels  []v1alpha1.NextOnCallLevel
	// doubts has a sentence for each named user who may not answer today.
	doubts []string
}

func desire(spec v1alpha1.TerdutEscalationRuleSpec, resolver *people.Resolver, today roster) (desiredLadder, error) {
	desired := desiredLadder{Escalation: terdut.Escalation{RepeatCount: spec.RepeatCount, FallbackTopic: strings.TrimSpace(spec.FallbackTopic)}}
	if len(spec.Levels) == 0 {
		return desired, converge.Invalid("spec.levels", errors.New("needs a level"))
	}
	if spec.RepeatCount < 0 {
		return desired, converge.Invalid("spec.repeatCount", errors.New("must not be negative"))
	}
	for i, level := range spec.Levels {
		path := fmt.Sprintf("spec.levels[%d]", i)
		timeout, err := level.Timeout.Parse()
		if err != nil {
			return desired, converge.Invalid(path+".timeout", err)
		}
		targets, err := desired.resolve(path+".targets", level.Targets, resolver, today.next)
		if err != nil {
			return desired, err
		}
		desired.Levels = append(desired.Levels, terdut.Level{TimeoutSeconds: int64(timeout / time.Second), Targets: targets})
	}
	desired.usernames = slices.Compact(slices.Sorted(slices.Values(desired.usernames)))
	for _, username := range desired.usernames {
		if doubt := today.doubt(username); doubt != "" {
			desired.doubts = append(desired.doubts, fmt.Sprintf("%s is in the ladder but %s", username, doubt))
		}
	}
	return desired, nil
}

func (d *desiredLadder) resolve(path string, targets []v1alpha1.Target, resolver *people.Resolver, next terdut.Target) ([]terdut.Target, error) {
	if len(targets) == 0 {
		return nil, converge.Invalid(path, errors.New("needs a target, such as {type: OnCall}"))
	}
	var resolved []terdut.Target
	hasNext := false
	for i, target := range targets {
		switch named := target.Username.String() != ""; {
		case target.Type == v1alpha1.TargetOnCall && !named:
			d.pagesOnCall = true
			resolved = append(resolved, terdut.Target{Kind: terdut.TargetOnCall})
		case target.Type == v1alpha1.TargetNextOnCall && !named:
			hasNext = true
		case target.Type == v1alpha1.TargetUser && named:
			if user, exists := resolver.Lookup(target.Username); exists {
				d.usernames = append(d.usernames, user.Username)
				resolved = append(resolved, terdut.Target{Kind: terdut.TargetUser, UserID: user.ID})
			}
		default:
			return nil, converge.Invalid(fmt.Sprintf("%s[%d]", path, i), errors.New("must be {type: OnCall}, {type: NextOnCall}, or {type: User} with a username"))
		}
	}
	if hasNext {
		level := v1alpha1.NextOnCallLevel{Index: int64(len(d.Levels))}
		for _, other := range asSet(resolved) {
			level.Others = append(level.Others, other.UserID)
		}
		d.nextLevels, resolved = append(d.nextLevels, level), append(resolved, next)
		d.pagesOnCall = d.pagesOnCall || next.Kind == terdut.TargetOnCall
		resolver.Include(next.UserID)
	}
	return asSet(resolved), nil
}

func (d *desiredLadder) applied() *v1alpha1.AppliedEscalation {
	return &v1alpha1.AppliedEscalation{Digest: digest(d.Escalation), Usernames: d.usernames, NextOnCall: d.nextLevels}
}

// compare respects the order of levels, but ignores that of a level's targets, who are all paged at once.
func compare(observed, desired terdut.Escalation) converge.Differences {
	var differences converge.Differences
	differences.Compare("repeatCount", strconv.FormatInt(observed.RepeatCount, 10), strconv.FormatInt(desired.RepeatCount, 10))
	switch observed.FallbackTopic { // Whoever knows a topic can read its pages, so none is shown.
	case desired.FallbackTopic:
	case "":
		differences = append(differences, "fallbackTopic: absent in Terdut")
	default:
		differences = append(differences, "fallbackTopic: another in Terdut")
	}
	differences.Compare("levels", strconv.Itoa(len(observed.Levels)), strconv.Itoa(len(desired.Levels)))
	for i := range min(len(observed.Levels), len(desired.Levels)) {
		has, wants := observed.Levels[i], desired.Levels[i]
		differences.Compare(fmt.Sprintf("levels[%d].timeout", i), converge.Seconds(has.TimeoutSeconds), converge.Seconds(wants.TimeoutSeconds))
		if !slices.Equal(asSet(has.Targets), asSet(wants.Targets)) {
			differences.Compare(fmt.Sprintf("levels[%d].targets", i), formatTargets(has.Targets), formatTargets(wants.Targets))
		}
	}
	return differences
}

func asSet(targets []terdut.Target) []terdut.Target {
	return slices.Compact(slices.SortedFunc(slices.Values(targets), func(a, b terdut.Target) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.UserID, b.UserID))
	}))
}

func formatTargets(targets []terdut.Target) string {
	var words []string
	for _, target := range asSet(targets) {
		if target.Kind == terdut.TargetUser {
			words = append(words, fmt.Sprintf("user %d", target.UserID))
		} else {
			words = append(words, string(target.Kind))
		}
	}
	return strings.Join(words, ", ")
}

// digest is stored in the status, so the text that it hashes must never change.
func digest(ladder terdut.Escalation) string {
	text := fmt.Appendf(nil, "%d %q", ladder.RepeatCount, ladder.FallbackTopic)
	for _, level := range ladder.Levels {
		text = fmt.Appendf(text, "; %d ", level.TimeoutSeconds)
		for _, target := range asSet(level.Targets) {
			text = append(text, target.Kind...)
			if target.Kind == terdut.TargetUser {
				text = fmt.Appendf(text, " %d", target.UserID)
			}
			text = append(text, ", "...)
		}
		text = bytes.TrimSuffix(text, []byte(", "))
	}
	return converge.Digest(string(text))
}
