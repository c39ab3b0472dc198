package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// problem is a Problem with the object that has it.
type problem struct {
	key     manifest.Key
	at      manifest.Position
	level   Level
	message string
}

func (p *planner) warn(key manifest.Key, field, format string, args ...any) {
	p.report.add(Warning, p.at(key, field), fmt.Sprintf(format, args...))
}

// compareProblems reports what would not become Ready. What the old files had too is only a warning.
func (p *planner) compareProblems(before, after snapshot) {
	had := map[problem]bool{}
	for _, old := range p.problems(p.was, before) {
		had[problem{key: old.key, message: old.message}] = true
	}
	for _, found := range p.problems(p.is, after) {
		if had[problem{key: found.key, message: found.message}] {
			found.level, found.message = Warning, "as before, "+found.message
		}
		p.report.add(found.level, found.at, found.message)
	}
	for _, obj := range p.was.files.Objects {
		if obj.Fault != nil && p.was.objects[obj.Key] == nil {
			p.report.unread(fmt.Sprintf("%s, the old %s, which the API server would refuse", obj.At(obj.Fault.Field), obj.Key))
		}
	}
	p.warnOfAssumedUsers()
}

func (p *planner) problems(v version, s snapshot) []problem {
	problems := p.missingUsers(v, s)
	explained, blocked := map[manifest.Key]bool{}, false
	for _, missing := range problems {
		explained[missing.key] = true
	}
	for _, obj := range v.files.Objects {
		_, exists := s.objects[obj.Key]
		if fault := v.refused[obj]; fault != nil {
			problems = append(problems, problem{obj.Key, obj.At(fault.Field), Error, fmt.Sprintf("%s: %v", obj.Key, fault)})
		} else if !exists && v.objects[obj.Key] != nil && obj.Kind != manifest.KindNamespace {
			problems = append(problems, problem{obj.Key, obj.At(""), Error, fmt.Sprintf("%s is deleted with its Namespace, which the files no longer have", obj.Key)})
		}
	}

	// Servers and teams come first, since the objects that only wait for one of those need no error of their own.
	for _, key := range union(s.objects, nil, func(a, b manifest.Key) int { return cmp.Or(rank(a)-rank(b), compareKeys(a, b)) }) {
		obj := s.objects[key]
		switch ready := obj.Ready(); {
		case ready.Status == metav1.ConditionTrue && obj.Observed(), child.IsGenerated(obj): // A source relays its switch's problem.
		case ready.Reason == v1alpha1.ReasonMissingUsers && explained[key]:
		case blocked && (ready.Reason == v1alpha1.ReasonTeamNotReady || ready.Reason == v1alpha1.ReasonServerNotReady):
		case key.Kind == refs.KindBinding && v.files.Get(key) == nil:
		default:
			problems, blocked = append(problems, p.notReady(v, obj)), blocked || rank(key) < 0
		}
	}
	return problems
}

func rank(key manifest.Key) int {
	return map[string]int{refs.KindServer: -2, refs.KindTeam: -1}[key.Kind]
}

func (p *planner) notReady(v version, obj refs.Object) problem {
	key, ready := keyOf(obj), obj.Ready()
	found, field := problem{key: key, level: Error, message: ready.Message}, strings.TrimPrefix(ready.Message, obj.String()+": ")
	switch reason := ready.Reason; {
	case !obj.Observed():
		found.message = obj.String() + " does not come to rest"
	case reason == v1alpha1.ReasonSuspended:
		found.level, field = Warning, "spec.suspend"
	case obj.Team != nil && (reason == v1alpha1.ReasonTeamNotFound || reason == v1alpha1.ReasonNotAllowed):
		var teams []string
		for other := range each[*v1alpha1.TerdutTeam](v) {
			teams = append(teams, other.Name)
		}
		field = "spec.teamRef"
		if !slices.Contains(teams, obj.Team.Name) {
			found.message += manifest.Suggest(obj.Team.Name, teams)
		}
	case reason == v1alpha1.ReasonServerNotFound:
		field = "spec.serverRef"
	}
	found.at = p.at(key, field)
	return found
}
