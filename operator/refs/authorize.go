package refs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Authorize is Resolve, with an error if the object may not act where its references lead. It goes by
// the specs, and by a TerdutTeam's recorded name while that team is being renamed.
func (g *Graph) Authorize(obj Object) (Resolved, error) {
	to := g.Resolve(obj)
	bound := obj // the object whose namespace needs the binding
	if obj.Team != nil {
		teamKey := obj.teamKey()
		if to.Team == nil {
			return to, converge.Errorf(v1alpha1.ReasonTeamNotFound,
				"TerdutTeam %s does not exist; create it, or correct the name and namespace in spec.teamRef", teamKey)
		}
		if namespace := obj.GetNamespace(); namespace != to.Team.Namespace && !matchesAny(to.Team.Spec.AllowedNamespaces, namespace) {
			return to, converge.Errorf(v1alpha1.ReasonNotAllowed,
				"TerdutTeam %s does not allow namespace %s; add it to that team's spec.allowedNamespaces", teamKey, namespace)
		}
		bound = g.Team(to.Team)
	}
	if to.Server == nil {
		return to, ServerNotFound(bound.Server)
	}
	if bound.Grant == nil {
		return to, nil
	}
	return to, g.checkBindings(bound)
}

// Grant is what a binding has to allow: a team by its id, a team by its names, or, with neither,
// the whole server.
type Grant struct {
	TeamID    int64
	TeamNames []string
}

func (g *Graph) checkBindings(obj Object) error {
	var bindings []v1alpha1.TerdutServerBindingSpec
	for _, binding := range g.ByIndex(KindBinding, ByBinding(obj.GetNamespace(), obj.Server)) {
		if !binding.Deleting() {
			bindings = append(bindings, binding.Object.(*v1alpha1.TerdutServerBinding).Spec)
		}
	}
	if lacking := obj.Grant.lacking(bindings); lacking != "" {
		return converge.Errorf(v1alpha1.ReasonNotBound,
			"namespace %s has no TerdutServerBinding that allows %s on server %q; ask an administrator for one", obj.GetNamespace(), lacking, obj.Server)
	}
	return nil
}

// lacking names what the bindings do not allow, or is "".
func (g Grant) lacking(bindings []v1alpha1.TerdutServerBindingSpec) string {
	allowed := func(allows func(v1alpha1.TerdutServerBindingSpec) bool) bool {
		return slices.ContainsFunc(bindings, allows)
	}
	switch {
	case allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return b.TeamNames == nil && b.TeamIDs == nil }):
		return ""
	case g.TeamID != 0:
		if allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return slices.Contains(b.TeamIDs, g.TeamID) }) {
			return ""
		}
		return fmt.Sprintf("team id %d", g.TeamID)
	case len(g.TeamNames) == 0:
		return "every team, as the server-wide schedule needs,"
	}
	for _, name := range g.TeamNames {
		if !allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return matchesAny(b.TeamNames, name) }) {
			return fmt.Sprintf("team %q", name)
		}
	}
	return ""
}

func matchesAny[Pattern ~string](patterns []Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern Pattern) bool { return matches(strings.TrimSpace(string(pattern)), name) })
}

// matches supports only `*`. path.Match would give a meaning to the slashes and brackets of a team's name.
func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == name
	}
	rest, ok := strings.CutPrefix(name, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
