package escalation

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
)

// desired is the ladder that a spec asks for, less any missing users.
type desired struct {
	terdut.Escalation
	usernames   []string
	pagesOnCall bool
}

func desire(spec v1alpha1.TerdutEscalationRuleSpec, roll *service.Roll) (desired, error) {
	want := desired{Escalation: terdut.Escalation{RepeatCount: spec.RepeatCount, FallbackTopic: strings.TrimSpace(spec.FallbackTopic)}}
	if len(spec.Levels) == 0 {
		return want, service.Invalid("spec.levels", errors.New("needs a level"))
	}
	if spec.RepeatCount < 0 {
		return want, service.Invalid("spec.repeatCount", errors.New("must not be negative"))
	}
	for i, level := range spec.Levels {
		path := fmt.Sprintf("spec.levels[%d]", i)
		timeout, err := level.Timeout.Parse()
		if err != nil {
			return want, service.Invalid(path+".timeout", err)
		}
		targets, err := want.resolve(path+".targets", level.Targets, roll)
		if err != nil {
			return want, err
		}
		want.Levels = append(want.Levels, terdut.Level{TimeoutSeconds: int64(timeout / time.Second), Targets: targets})
	}
	return want, nil
}

func (d *desired) resolve(path string, targets []v1alpha1.Target, roll *service.Roll) ([]terdut.Target, error) {
	if len(targets) == 0 {
		return nil, service.Invalid(path, errors.New("needs a target, such as {type: OnCall}"))
	}
	var resolved []terdut.Target
	for i, target := range targets {
		switch named := target.Username.String() != ""; {
		case target.Type == v1alpha1.TargetOnCall && !named:
			d.pagesOnCall = true
			resolved = append(resolved, terdut.Target{Kind: terdut.TargetOnCall})
		case target.Type == v1alpha1.TargetUser && named:
			if user, exists := roll.Call(target.Username); exists {
				d.usernames = append(d.usernames, user.Username)
				resolved = append(resolved, terdut.Target{Kind: terdut.TargetUser, UserID: user.ID})
			}
		default:
			return nil, service.Invalid(fmt.Sprintf("%s[%d]", path, i), errors.New("must be {type: OnCall}, or {type: User} with a username"))
		}
	}
	return asSet(resolved), nil
}

func (d *desired) applied() *v1alpha1.AppliedEscalation {
	return &v1alpha1.AppliedEscalation{Digest: digest(d.Escalation), Usernames: slices.Compact(slices.Sorted(slices.Values(d.usernames)))}
}

func isWanted(held terdut.Escalation, spec v1alpha1.TerdutEscalationRuleSpec, roll *service.Roll) bool {
	want, invalid := desire(spec, roll)
	return invalid == nil && roll.Missing("") == nil && len(compare(held, want.Escalation)) == 0
}

// compare minds the order of levels, but not that of a level's targets, who are paged at once.
func compare(held, want terdut.Escalation) service.Differences {
	var differences service.Differences
	differences.Compare("repeatCount", strconv.FormatInt(held.RepeatCount, 10), strconv.FormatInt(want.RepeatCount, 10))
	switch held.FallbackTopic { // Whoever knows a topic can read its pages, so none is shown.
	case want.FallbackTopic:
	case "":
		differences = append(differences, "fallbackTopic: absent in Terdut")
	default:
		differences = append(differences, "fallbackTopic: another in Terdut")
	}
	differences.Compare("levels", strconv.Itoa(len(held.Levels)), strconv.Itoa(len(want.Levels)))
	for i := range min(len(held.Levels), len(want.Levels)) {
		has, wants := held.Levels[i], want.Levels[i]
		differences.Compare(fmt.Sprintf("levels[%d].timeout", i), service.Seconds(has.TimeoutSeconds), service.Seconds(wants.TimeoutSeconds))
		differences.Compare(fmt.Sprintf("levels[%d].targets", i), spell(has.Targets), spell(wants.Targets))
	}
	return differences
}

func asSet(targets []terdut.Target) []terdut.Target {
	return slices.Compact(slices.SortedFunc(slices.Values(targets), func(a, b terdut.Target) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.UserID, b.UserID))
	}))
}

func spell(targets []terdut.Target) string {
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

func digest(ladder terdut.Escalation) string {
	text := fmt.Appendf(nil, "%d %q", ladder.RepeatCount, ladder.FallbackTopic)
	for _, level := range ladder.Levels {
		text = fmt.Appendf(text, "; %d %s", level.TimeoutSeconds, spell(level.Targets))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
