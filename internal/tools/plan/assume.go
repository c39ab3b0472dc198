package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/team"
)

// The old version is running somewhere. So a team, server or binding that it refers to and lacks must exist elsewhere,
// and this file gives both versions a placeholder for it. users.go does the same for users.
//
// A reference that only the new version has gets no placeholder, since it may be a typo. The exception is a kind that
// the files leave to someone else altogether, as they often do with servers and bindings.

// assume adds a placeholder to the old version. The new version gets it too, unless that version has the object
// itself, or the edit removes the object.
func (p *planner) assume(key manifest.Key, placeholder manifest.Typed, listedAs string) {
	placeholder.SetNamespace(key.Namespace)
	placeholder.SetName(key.Name)
	p.assumed[key] = listedAs
	if p.hasOld() {
		p.was.objects[key] = placeholder
	}
	if p.is.objects[key] == nil && !p.isRemoved(key) {
		p.is.objects[key] = placeholder
	}
}

// isRemoved says whether the old files have an object, and the new files do not.
func (p *planner) isRemoved(key manifest.Key) bool {
	return p.was.files.Get(key) != nil && p.is.files.Get(key) == nil
}

func (p *planner) hasOld() bool { return len(p.was.written) > 0 }

// leavesOut says whether a version's files have no object of a kind.
func (v version) leavesOut(kind string) bool {
	return !slices.ContainsFunc(v.files.Objects, func(obj *manifest.Object) bool { return obj.Kind == kind })
}

// keepAdministratorsObjects copies the cluster's TerdutServers into the new version, if the new files have none.
// Otherwise the servers would look pruned. Bindings are treated in the same way. Only objects with a UID are copied, so
// this applies only when the old files are kubectl's output.
func (p *planner) keepAdministratorsObjects() {
	for _, kind := range []string{refs.KindServer, refs.KindBinding} {
		if !p.is.leavesOut(kind) {
			continue
		}
		for key, obj := range p.was.objects {
			if key.Kind == kind && obj.GetUID() != "" {
				p.is.objects[key] = obj
			}
		}
	}
}

// assumeTeams supplies the TerdutTeams that the old version refers to and lacks.
func (p *planner) assumeTeams() {
	var declared []string
	taken := sets.New[string]()
	for _, obj := range each[*v1alpha1.TerdutTeam](p.was, p.is) {
		declared = append(declared, obj.Name)
		taken.Insert(team.Name(obj))
	}
	for _, from := range sortedKeys(p.was.written) {
		obj := p.was.written[from]
		key, hasTeam := teamOf(obj)
		if !hasTeam || p.was.objects[key] != nil {
			continue
		}
		spec := v1alpha1.TerdutTeamSpec{AllowedNamespaces: []string{"*"}, DeletionPolicy: v1alpha1.DeletionPolicyOrphan}
		remote, _ := fieldOf[v1alpha1.Remote](obj, "Status", "Remote")
		switch written, isWritten := cmp.Or(p.was.written[key], p.is.written[key]).(*v1alpha1.TerdutTeam); {
		case isWritten: // The old files have the team with a fault, or the edit moves the team into the files.
			spec.ServerRef.Name, spec.Name, spec.TeamID = serverOf(written), written.Spec.Name, written.Spec.TeamID
		case taken.Has(remote.Team.Name): // kubectl's output shows that the reference is broken in the cluster too.
			continue
		case remote.Team.Name != "":
			spec.ServerRef.Name, spec.Name = remote.Server, v1alpha1.Name(remote.Team.Name)
		case taken.Has(key.Name): // Two TerdutTeams cannot manage one team, so this one has another name in Terdut.
			spec.Name = v1alpha1.Name(key.Namespace + "/" + key.Name)
		}
		if spec.ServerRef.Name == "" {
			spec.ServerRef.Name = p.likeliestServer()
		}
		placeholder := &v1alpha1.TerdutTeam{Spec: spec}
		p.assume(key, placeholder, key.String()+likeness(key.Name, declared))
		taken.Insert(team.Name(placeholder))
	}
}

// likeness points out that an assumed name may be an old typo for one in the files. It gives "" if none is similar.
func likeness(name string, declared []string) string {
	suggestion := manifest.Suggest(name, declared)
	if suggestion == "" || slices.Contains(declared, name) {
		return ""
	}
	return " (" + strings.TrimPrefix(suggestion, "; ") + ")"
}

// likeliestServer gives the server of a team that is in no file: default, unless the old files have only others.
func (p *planner) likeliestServer() (name string) {
	for key := range each[*v1alpha1.TerdutServer](p.was) {
		if name == "" || key.Name == defaultServer {
			name = key.Name
		}
	}
	return cmp.Or(name, defaultServer)
}

// dropTeamsThatTerdutLacks takes back each assumed team that the real Terdut does not have under the assumed name. The
// objects of such a team then cannot be applied in the old version, and so count as unknown.
func (p *planner) dropTeamsThatTerdutLacks() {
	live := p.servers.stores[p.servers.live]
	for key, obj := range each[*v1alpha1.TerdutTeam](p.was) {
		_, isAssumed := p.assumed[key]
		isLive := p.servers.storeOf[serverOf(obj)] == p.servers.live
		if !isAssumed || !isLive || obj.Spec.TeamID != 0 || live.Team(team.Name(obj)) != nil {
			continue
		}
		delete(p.assumed, key)
		delete(p.was.objects, key)
		if p.is.objects[key] == obj {
			delete(p.is.objects, key)
		}
	}
}

// assumeServers supplies the TerdutServers that the old version refers to and lacks. Files without any server also get
// the server default or, if there is no old version, every server that they name.
func (p *planner) assumeServers() {
	names := sets.New[string]()
	for _, objects := range []map[manifest.Key]manifest.Typed{p.was.written, p.was.objects} {
		for _, obj := range objects {
			names.Insert(serverOf(obj))
		}
	}
	if p.was.leavesOut(refs.KindServer) && p.is.leavesOut(refs.KindServer) {
		for _, obj := range p.is.written {
			if name := serverOf(obj); name == defaultServer || !p.hasOld() {
				names.Insert(name)
			}
		}
	}
	for _, name := range sets.List(names.Delete("")) {
		key := manifest.Key{Kind: refs.KindServer, Name: name}
		if p.was.objects[key] != nil {
			continue
		}
		placeholder := &v1alpha1.TerdutServer{Spec: v1alpha1.TerdutServerSpec{Endpoint: "http://" + name}}
		listedAs := key.String() + ", with no clusterName"
		if declared, ok := p.is.objects[key].(*v1alpha1.TerdutServer); ok { // The edit adds the server, or mends it.
			placeholder, listedAs = declared, key.String()
		}
		p.assume(key, placeholder, listedAs)
	}
}

// assumeBindings supplies a binding for each namespace that needs one in the old version and has none. Files without
// any binding get one for every namespace.
func (p *planner) assumeBindings() {
	bound := sets.New[manifest.Key]()
	for key, obj := range each[*v1alpha1.TerdutServerBinding](p.was) {
		bound.Insert(bindingKey(key.Namespace, serverOf(obj)))
	}
	needing := slices.Collect(maps.Values(p.was.written))
	hasNone := p.was.leavesOut(refs.KindBinding) && p.is.leavesOut(refs.KindBinding)
	if hasNone {
		needing = slices.AppendSeq(needing, maps.Values(p.is.written))
	}
	for _, obj := range needing {
		namespace, server := obj.GetNamespace(), serverOf(obj)
		key := bindingKey(namespace, server)
		if namespace == "" || server == "" || bound.Has(key) {
			continue
		}
		listedAs := fmt.Sprintf("a %s in namespace %s", key.Kind, namespace)
		if hasNone {
			listedAs = fmt.Sprintf("a %s in every namespace", key.Kind)
		}
		p.assume(key, newBinding(obj), listedAs)
	}

	// An assumed team brings a binding that allows only itself.
	for key, obj := range each[*v1alpha1.TerdutTeam](p.was) {
		if _, isAssumed := p.assumed[key]; isAssumed {
			binding := newBinding(obj)
			binding.Spec.TeamNames = []v1alpha1.Name{v1alpha1.Name(team.Name(obj))}
			binding.Spec.TeamIDs = []int64{obj.Spec.TeamID}
			p.assume(bindingKey(key.Namespace, "team:"+key.Name), binding, "")
		}
	}
}

// bindingKey names an assumed binding. No object in a file can have a colon in its name.
func bindingKey(namespace, purpose string) manifest.Key {
	return manifest.Key{Kind: refs.KindBinding, Namespace: namespace, Name: "assumed:" + purpose}
}

func newBinding(user metav1.Object) *v1alpha1.TerdutServerBinding {
	server := v1alpha1.ServerReference{Name: serverOf(user)}
	return &v1alpha1.TerdutServerBinding{Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: server}}
}

// isPlaceholder says whether a version has an assumed object under a key, and not one from its files.
func (p *planner) isPlaceholder(v version, key manifest.Key) bool {
	_, isAssumed := p.assumed[key]
	return isAssumed && v.objects[key] != v.written[key]
}

// listAssumptions tells the reader what the plan rests on.
func (p *planner) listAssumptions() {
	listed := sets.New[string]()
	for key, listedAs := range p.assumed {
		if p.was.files.Get(key) == nil { // An object that the old files have with a fault is reported as a problem.
			listed.Insert(listedAs)
		}
	}
	p.report.Assumed = append(sets.List(listed.Delete("")), p.reviewAssumedUsers()...)

	for _, v := range []version{p.was, p.is} {
		for obj := range ours(v.files) {
			if obj.NamespaceAssumed {
				p.report.AssumedNamespace = p.DefaultNamespace
			}
		}
	}
	for _, edit := range p.report.Edits {
		if strings.HasPrefix(edit.Object, refs.KindServer+" ") && edit.Field == "endpoint" {
			p.report.unread(fmt.Sprintf("that the new endpoint of %s leads to the same Terdut", edit.Object))
		}
	}
}
