package plan

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/team"
)

// An id is made of names alone, so it stays the same when files move, or when the plan is made again on another day.
// The id of an object, such as search/switch/backup, is also the id of its loss. Any other finding about the object
// adds a colon and a reason.

// longestIDPart is the length of a DNS label, so that the names which people choose for objects are left whole.
const longestIDPart = 63

// unsafeInID matches what a shell or a commit message could take for something other than a word.
var unsafeInID = regexp.MustCompile(`^-+|[^A-Za-z0-9._-]+`)

// newID joins names to an id, and leaves out the empty ones. A name that is unsafe or long is cut down to its safe
// characters, and gets a digest that keeps it apart from similar names.
func newID(names ...string) string {
	var parts []string
	for _, name := range names {
		if unsafeInID.MatchString(name) || len(name) > longestIDPart {
			safe := unsafeInID.ReplaceAllString(name, "-")
			name = strings.TrimLeft(strings.TrimRight(safe[:min(len(safe), 32)], "-")+"-"+converge.Digest(name), "-")
		}
		if name != "" {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, "/")
}

func withReason(id, reason string) string { return id + ":" + newID(reason) }

// idsOf gives an id to each object of a version. The id has the object's namespace only if it would otherwise be
// another object's too.
func (p *planner) idsOf(v version, s snapshot) map[manifest.Key]string {
	objects := map[manifest.Key]metav1.Object{}
	for key, obj := range s.objects {
		objects[key] = obj.Object
	}
	for obj := range ours(v.files) {
		objects[obj.Key] = v.written[obj.Key]
	}

	ids, uses := map[manifest.Key]string{}, map[string]int{}
	for key, obj := range objects {
		teamName, name := p.teamName(key, obj), key.Name
		if name == teamName {
			name = ""
		}
		ids[key] = newID(teamName, noun(key.Kind), name)
		uses[ids[key]]++
	}
	for key, id := range ids {
		if uses[id] > 1 {
			ids[key] = newID(p.teamName(key, objects[key]), noun(key.Kind), key.Namespace, key.Name)
		}
	}
	return ids
}

// noun gives the word for a kind in an id, such as switch.
func noun(kind string) string {
	return cmp.Or(string(resourceOf[kind]), strings.ToLower(strings.TrimPrefix(kind, "Terdut")))
}

// teamName gives the name that the files have for an object's team, or "" if the object is in no team. If the edit
// renames the team, it gives the old name.
func (p *planner) teamName(key manifest.Key, obj metav1.Object) string {
	if _, isTeam := obj.(*v1alpha1.TerdutTeam); !isTeam {
		key, _ = teamOf(obj)
	}
	if declared, ok := cmp.Or(p.was.written[key], p.is.written[key]).(*v1alpha1.TerdutTeam); ok {
		return team.Name(declared)
	}
	return key.Name
}
