package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// place is where an object's references lead, as far as they do.
type place struct {
	server *v1alpha1.TerdutServer
	team   *v1alpha1.TerdutTeam // nil for an object that hangs off the server
}

// teamIdentity is zero while the team has no id.
func (p place) teamIdentity() v1alpha1.Identity {
	if p.team == nil || p.team.Status.Remote == nil || p.team.Status.Remote.ID == 0 {
		return v1alpha1.Identity{}
	}
	return p.team.Status.Remote.Identity
}

func (o *operator) locate(obj outline) (at place) {
	server := obj.server
	if obj.team != nil {
		if at.team, _ = o.teams.get(obj.teamKey()); at.team == nil {
			return at
		}
		server = at.team.Spec.ServerRef.Name
	}
	at.server, _ = o.servers.get(server)
	return at
}

// shardOf gives the server that an object's pass will talk to, and the instance whose work that is.
func (o *operator) shardOf(obj outline) (server, controllerName string) {
	found, remote := o.locate(obj).server, obj.remote()
	if remote != nil && (found == nil || obj.deleting()) {
		if found, _ = o.servers.get(remote.Server); found == nil {
			return remote.Server, remote.ControllerName
		}
	}
	if found == nil {
		return "", v1alpha1.DefaultControllerName
	}
	return found.Name, controllerOf(found)
}

// abandonedAfter is how long the instance of the default name has to release an object that leads
// to no server. After that any other does, since there may be no such instance.
const abandonedAfter = time.Minute

// abandoned also arranges to be asked again when the time has come.
func (o *operator) abandoned(obj outline, server string) bool {
	if server != "" || !obj.deleting() || !obj.finalized() {
		return false
	}
	wait := abandonedAfter - time.Since(obj.GetDeletionTimestamp().Time)
	if wait > 0 {
		obj.kind.wakeAfter(obj.key(), wait)
	}
	return wait <= 0
}

func controllerOf(server *v1alpha1.TerdutServer) string {
	return cmp.Or(server.Spec.ControllerName, v1alpha1.DefaultControllerName)
}

// authorize follows an object's references, and says why it may not act there, if so. It reads
// only specs and caches, so every instance comes to the same answer at once.
func (o *operator) authorize(obj outline) (place, error) {
	at := o.locate(obj)
	needy := obj
	if obj.team != nil {
		if at.team == nil {
			return at, service.Errorf(v1alpha1.ReasonTeamNotFound,
				"TerdutTeam %s does not exist; create it, or delete this object and apply it with the name and namespace of the right team", obj.teamKey())
		}
		if namespace := obj.GetNamespace(); namespace != at.team.Namespace && !matchesAny(at.team.Spec.AllowedNamespaces, namespace) {
			return at, service.Errorf(v1alpha1.ReasonNotAllowed,
				"TerdutTeam %s does not allow namespace %s; add it to that team's spec.allowedNamespaces", obj.teamKey(), namespace)
		}
		needy = o.teams.outline(at.team)
	}
	if at.server == nil {
		return at, serverNotFound(needy.server)
	}
	if needy.grant != nil {
		if err := o.checkBindings(needy); err != nil {
			return at, err
		}
	}
	return at, nil
}

func serverNotFound(name string) error {
	return service.Errorf(v1alpha1.ReasonServerNotFound, "TerdutServer %q does not exist; ask an administrator to create it", name)
}

// resolve gives the target of an object that is authorised, and whose server and team are there to act on.
func (o *operator) resolve(obj outline, at place) (service.Target, error) {
	newcomer := obj.remote() == nil && !obj.deleting()
	if newcomer && at.server.DeletionTimestamp != nil {
		return service.Target{}, service.Errorf(v1alpha1.ReasonServerNotReady, "TerdutServer %q is being deleted, and takes nothing new", at.server.Name)
	}
	target, err := o.connections.target(at.server, obj.deleting())
	target.Team = at.teamIdentity()
	switch {
	case err != nil, at.team == nil:
		return target, err
	case target.Team.ID == 0:
		return target, service.Errorf(v1alpha1.ReasonTeamNotReady, "TerdutTeam %s has no id in Terdut yet; see its conditions", obj.teamKey())
	case newcomer && at.team.DeletionTimestamp != nil:
		return target, service.Errorf(v1alpha1.ReasonTeamNotReady, "TerdutTeam %s is being deleted, and takes nothing new", obj.teamKey())
	}
	return target, nil
}

// grant is what a binding has to allow: a team by its id, a team by its names, or, with neither,
// the whole server.
type grant struct {
	teamID    int64
	teamNames []string
}

func (o *operator) checkBindings(obj outline) error {
	var bindings []v1alpha1.TerdutServerBindingSpec
	for _, binding := range o.bindings.filed(bindingTopic(obj.GetNamespace(), obj.server)) {
		if binding.DeletionTimestamp == nil {
			bindings = append(bindings, binding.Spec)
		}
	}
	if lacking := obj.grant.lacking(bindings); lacking != "" {
		return service.Errorf(v1alpha1.ReasonNotBound,
			"namespace %s has no TerdutServerBinding that allows %s on server %q; ask an administrator for one", obj.GetNamespace(), lacking, obj.server)
	}
	return nil
}

// lacking names what the bindings do not allow, or is "".
func (g grant) lacking(bindings []v1alpha1.TerdutServerBindingSpec) string {
	allowed := func(allows func(v1alpha1.TerdutServerBindingSpec) bool) bool {
		return slices.ContainsFunc(bindings, allows)
	}
	switch {
	case allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return b.TeamNames == nil && b.TeamIDs == nil }):
		return ""
	case g.teamID != 0:
		if allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return slices.Contains(b.TeamIDs, g.teamID) }) {
			return ""
		}
		return fmt.Sprintf("team id %d", g.teamID)
	case len(g.teamNames) == 0:
		return "every team, as the server-wide schedule needs,"
	}
	for _, name := range g.teamNames {
		if !allowed(func(b v1alpha1.TerdutServerBindingSpec) bool { return matchesAny(b.TeamNames, name) }) {
			return fmt.Sprintf("team %q", name)
		}
	}
	return ""
}

func matchesAny[Pattern ~string](patterns []Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern Pattern) bool { return matches(strings.TrimSpace(string(pattern)), name) })
}

// matches knows only `*`. path.Match would give a meaning to the slashes and brackets of a team's name.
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
