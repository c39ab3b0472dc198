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

// desiredLadder is the ladder that a spec asks for today, without any missing users.
type desiredLadder struct {
	terdut.Escalation
	// staffed says for each level who is in it, and who is left out.
	staffed []staffedLevel
	// applied is what status.lastApplied is to say, once Terdut holds the ladder.
	applied v1alpha1.AppliedEscalation
}

func desire(spec v1alpha1.TerdutEscalationRuleSpec, resolver *people.Resolver, today Roster) (desiredLadder, error) {
	var desired desiredLadder
	desired.RepeatCount, desired.FallbackTopic = spec.RepeatCount, strings.TrimSpace(spec.FallbackTopic)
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
		wanted, err := resolve(path+".targets", level.Targets, resolver)
		if err != nil {
			return desired, err
		}
		desired.addLevel(timeout, wanted, today)
	}
	desired.applied.Usernames = slices.Compact(slices.Sorted(slices.Values(desired.applied.Usernames)))
	desired.applied.Digest = digest(desired.Escalation)
	return desired, nil
}

func resolve(path string, targets []v1alpha1.Target, resolver *people.Resolver) (wanted wantedLevel, err error) {
	if len(targets) == 0 {
		return wanted, converge.Invalid(path, errors.New("needs a target, such as {type: OnCall}"))
	}
	for i, target := range targets {
		switch named := target.Username.String() != ""; {
		case target.Type == v1alpha1.TargetOnCall && !named:
			wanted.ids = append(wanted.ids, onCallID)
		case target.Type == v1alpha1.TargetNextOnCall && !named:
			wanted.nextOnCall = true
		case target.Type == v1alpha1.TargetUser && named:
			if user, exists := resolver.Require(target.Username); exists {
				wanted.ids = append(wanted.ids, user.ID)
			}
		default:
			return wanted, converge.Invalid(fmt.Sprintf("%s[%d]", path, i),
				errors.New("must be {type: OnCall}, {type: NextOnCall}, or {type: User} with a username"))
		}
	}
	wanted.ids = slices.Compact(slices.Sorted(slices.Values(wanted.ids)))
	return wanted, nil
}

func (d *desiredLadder) addLevel(timeout time.Duration, wanted wantedLevel, today Roster) {
	index, staffed := int64(len(d.Levels)), today.staff(wanted)
	d.staffed = append(d.staffed, staffed)
	d.Levels = append(d.Levels,
		terdut.Level{TimeoutSeconds: int64(timeout / time.Second), Targets: targetsOf(staffed.ids)})

	applied := &d.applied
	for _, id := range wanted.ids {
		if id != onCallID {
			applied.Usernames = append(applied.Usernames, today.User(id).Username)
		}
	}
	if wanted.nextOnCall {
		applied.NextOnCall = append(applied.NextOnCall, v1alpha1.NextOnCallLevel{Index: index, Others: wanted.ids})
	} else if len(staffed.leftOut) > 0 {
		applied.Shortened = append(applied.Shortened, v1alpha1.ShortenedLevel{Index: index, Targets: wanted.ids})
	}
}

// compare respects the order of levels, but ignores that of a level's targets, who are all paged at once.
func compare(observed, desired terdut.Escalation) converge.Differences {
	var differences converge.Differences
	differences.Compare("repeatCount",
		strconv.FormatInt(observed.RepeatCount, 10), strconv.FormatInt(desired.RepeatCount, 10))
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
		differences.Compare(fmt.Sprintf("levels[%d].timeout", i),
			converge.Seconds(has.TimeoutSeconds), converge.Seconds(wants.TimeoutSeconds))
		if !slices.Equal(asSet(has.Targets), asSet(wants.Targets)) {
			differences.Compare(fmt.Sprintf("levels[%d].targets", i),
				formatTargets(has.Targets), formatTargets(wants.Targets))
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
