package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// problem is a Problem that has yet to be reported.
type problem struct {
	key manifest.Key
	at  manifest.Position
	// reason makes the problem an error, and ends its id. A warning has none.
	reason string
	// isRefusal says that no cluster would accept the object.
	isRefusal bool
	message   string
	// advice follows the message. It may depend on other objects, so it does not make a problem a new one.
	advice string
}

func (p *planner) warn(key manifest.Key, field, format string, args ...any) {
	p.reportProblem(problem{key: key, at: p.at(key, field), message: fmt.Sprintf(format, args...)})
}

// reportProblem adds a problem to the report, and names its object.
func (p *planner) reportProblem(found problem) {
	object, message := found.key.String(), found.message+found.advice
	if !strings.Contains(message, object) {
		message = object + ": " + message
	}
	reported := Problem{Level: Warning, Position: found.at, Object: object, Message: message}
	if found.reason != "" {
		id := cmp.Or(p.is.ids[found.key], newID(noun(found.key.Kind), found.key.Name))
		reported.Level, reported.ID, reported.isRefusal = Error, withReason(id, found.reason), found.isRefusal
	}
	p.report.Problems = append(p.report.Problems, reported)
}

// compareProblems reports what would not become Ready. An error that the old files had too is only a warning.
func (p *planner) compareProblems(before, after snapshot) {
	identity := func(found problem) problem { return problem{key: found.key, message: found.message} }
	had := sets.New[problem]()
	for _, old := range p.problems(p.was, before) {
		had.Insert(identity(old))
	}
	for _, found := range p.problems(p.is, after) {
		if had.Has(identity(found)) {
			found.reason, found.message = "", "as before, "+found.message
		}
		p.reportProblem(found)
	}
}

func (p *planner) problems(v version, s snapshot) []problem {
	missingUsers := p.missingUsers(v, s)
	explained := sets.New[manifest.Key]()
	for _, missing := range missingUsers {
		explained.Insert(missing.key)
	}
	problems := slices.Concat(missingUsers, refusals(v), emptyKeys(v), p.missingSecretKeys(v))

	// Servers and teams come first. Once one of them has an error, the objects that wait for it need none of their own.
	hasCause := false
	keys := sortedKeys(s.objects)
	slices.SortStableFunc(keys, func(a, b manifest.Key) int { return rank[a.Kind] - rank[b.Kind] })
	for _, key := range keys {
		obj := s.objects[key]
		switch reason := obj.Ready().Reason; {
		case isReady(obj), p.isPlaceholder(v, key):
		case child.IsGenerated(obj): // The source reports the problem of its switch.
		case reason == v1alpha1.ReasonMissingUsers && explained.Has(key):
		case hasCause && (reason == v1alpha1.ReasonTeamNotReady || reason == v1alpha1.ReasonServerNotReady):
		default:
			problems = append(problems, p.notReady(v, obj))
			hasCause = hasCause || rank[key.Kind] < 0
		}
	}
	return problems
}

// rank puts the servers and the teams before the other kinds, whose rank is 0.
var rank = map[string]int{refs.KindServer: -2, refs.KindTeam: -1}

// refusals has an error for each object that the API server would not take as it is written.
func refusals(v version) (problems []problem) {
	for obj := range ours(v.files) {
		fault := v.refused[obj]
		if fault == nil {
			continue
		}
		found := problem{key: obj.Key, at: obj.At(fault.Field), message: fmt.Sprintf("%s: %v", obj.Key, fault)}
		switch {
		case obj.Fault == nil: // Only a cluster that holds the old object refuses this edit.
			found.reason = "Immutable"
		case hasVariableAt(obj, fault.Field):
			found.reason, found.advice = "Variable", renderAdvice
		default:
			found.reason, found.isRefusal = "Refused", true
		}
		problems = append(problems, found)
	}
	return problems
}

// emptyKeys has a warning for each key that has nothing after it, as `members:` has once its last item is gone.
func emptyKeys(v version) (problems []problem) {
	const message = "%s: %s has nothing after it, which counts as left out, and which server-side apply may refuse; " +
		"remove the key, or give it a value, such as [] for an empty list"
	for obj := range ours(v.files) {
		for _, field := range obj.EmptyKeys {
			problems = append(problems, problem{key: obj.Key, at: obj.At(field), message: fmt.Sprintf(message, obj.Key, field)})
		}
	}
	return problems
}

func isReady(obj refs.Object) bool {
	return obj.Object != nil && obj.Ready().Status == metav1.ConditionTrue && obj.Observed()
}

// obstacleOf says why the operator has not made an object Ready.
func obstacleOf(obj refs.Object) obstacle {
	ready := obj.Ready()
	found := obstacle{message: strings.TrimPrefix(ready.Message, obj.String()+": ")}
	switch reason := ready.Reason; {
	case !obj.Observed():
		found.message = "the operator never finishes with it"
	case reason == v1alpha1.ReasonSuspended:
		found.field = "spec.suspend"
	case obj.Team != nil && (reason == v1alpha1.ReasonTeamNotFound || reason == v1alpha1.ReasonNotAllowed):
		found.field = "spec.teamRef"
	case reason == v1alpha1.ReasonServerNotFound:
		found.field = "spec.serverRef"
	case strings.HasPrefix(found.message, "spec."):
		found.field, _, _ = strings.Cut(found.message, ":")
	}
	return found
}

func (p *planner) notReady(v version, obj refs.Object) problem {
	cause := obstacleOf(obj)
	found := problem{
		key: keyOf(obj), at: p.at(keyOf(obj), cause.field), reason: cmp.Or(obj.Ready().Reason, "NotReady"),
		message: obj.String() + ": " + cause.message,
	}
	written := v.files.Get(found.key)
	team, _ := teamOf(obj.Object)
	switch {
	case found.reason == v1alpha1.ReasonTeamNotFound && p.isRemoved(team):
		found.message = fmt.Sprintf("%s: it still refers to %s, which this edit removes", obj, team)
	case found.reason == v1alpha1.ReasonSuspended:
		found.reason = ""
	case written != nil && hasVariableAt(written, cause.field):
		found.advice = renderAdvice
	case found.reason == v1alpha1.ReasonTeamNotFound && obj.Team != nil:
		var teams []string
		for other := range each[*v1alpha1.TerdutTeam](v) {
			teams = append(teams, other.Name)
		}
		if !slices.Contains(teams, obj.Team.Name) {
			found.advice = manifest.Suggest(obj.Team.Name, teams)
		}
	}
	return found
}
