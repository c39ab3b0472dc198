package load

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/gitrepo"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// A plan compares objects, wherever their files are. But the place of a file decides whether it is applied, and to
// which cluster. This file finds the edits that could lose an object although the two versions seem to be the same.

// reviewDepartures finds the objects that have left a kustomization, or the folder of a deployer, for a new place. They
// seem to be unchanged, but the place may be an archive that nothing applies.
func (v *version) reviewDepartures() {
	old := v.earlier
	for key, to := range v.givenBy {
		from := old.givenBy[key]
		if from == "" || old.key(from) == v.key(to) {
			continue
		}
		oldRoot, _ := old.rootOf(from)
		newRoot, _ := v.rootOf(to)
		if v.built.Has(old.key(from)) && !v.wasBuilt(to) && newRoot.key == oldRoot.key {
			v.report(v.key(to), fmt.Sprintf("objects move from the kustomization in %s to %s, and are deleted unless "+
				"something applies %[2]s", old.name(from), v.name(to)))
		} else if deployer := v.deployerThatPrunes(key); deployer != nil {
			v.report(v.key(to), fmt.Sprintf("objects move to %s, so %s in %s prunes them; they are deleted unless "+
				"something else applies %[1]s first", v.name(to), deployer.What, deployer.File))
		}
	}
}

// deployerThatPrunes gives a deployer that applied an object, and does not reach the object's new place. It gives nil
// if there is none. A deployer that the edit changes is left out, since that change is reported.
func (v *version) deployerThatPrunes(key manifest.Key) (first *manifest.Indirect) {
	old := v.earlier
	isKeptByFlux := slices.ContainsFunc(slices.Collect(maps.Values(old.copies[key])), func(obj *manifest.Object) bool {
		return obj.Typed != nil && manifest.IsKeptByFlux(obj.Typed)
	})
	for at, was := range old.watched {
		is := v.watched[at]
		if was.deployer == nil || is == nil || !sameItems(was.digests, is.digests) ||
			isKeptByFlux && was.deployer.Kind == "Kustomization" {
			continue
		}
		folder := old.appliesThrough(was.deployer, old.givenBy[key])
		isLeft := folder != "" && folder != v.appliesThrough(is.deployer, v.givenBy[key])
		if isLeft && (first == nil || is.deployer.File < first.File) {
			first = is.deployer
		}
	}
	return first
}

// reviewCopies finds the objects that the old version has in several places, and that one of these changes or loses.
func (v *version) reviewCopies() {
	for key, copies := range v.earlier.copies {
		if len(copies) < 2 {
			continue
		}
		for place, old := range copies {
			if edited := v.copies[key][place]; edited == nil || !reflect.DeepEqual(old.Fields(), edited.Fields()) {
				v.unknowns = append(v.unknowns, Unknown{
					ID: filepath.Join("copy", key.Kind, key.Namespace, key.Name),
					Message: fmt.Sprintf("%s is in several places, and the edit changes or removes the copy in %s; "+
						"if the places are for different clusters, plan each alone", key, place),
				})
			}
		}
	}
}

// reviewUnread reports each changed file that has lost objects of the operator's, but that was not read as part of the
// old version. Such a file matters in two cases:
//
//   - The file is in a hidden directory under -f. The plan skips such a directory, but Flux and Argo CD apply it.
//   - The file is outside -f, and a path of -f is new. Objects may have been dropped while they were moved there.
func (v *version) reviewUnread(changes []gitrepo.Change) {
	old := v.earlier
	newPath := slices.IndexFunc(v.names, func(name string) bool { return !exists(old.path(name)) })
	for _, change := range changes {
		before, after := filepath.Join(old.top, change.Path), filepath.Join(v.top, change.Path)
		r, inside := old.rootOf(before)
		switch name := quote(v.name(after)); {
		case old.taken.Has(change.Path), !isRegular(before):
		case inside && strings.Contains(filepath.Dir(strings.TrimPrefix(before, r.path)), "/.") && v.hasLost(before, after):
			v.report(change.Path, fmt.Sprintf(
				"objects have left %s, which is in a hidden directory and was not compared; add -f %[1]s", name))
		case !inside && newPath >= 0 && v.hasLost(before, after):
			v.report(change.Path, fmt.Sprintf(
				"%s is new, and objects have left %s, which was not compared; if they moved, give both folders to -f",
				v.names[newPath], name))
		}
	}
}

// hasLost says whether a file was ours, and is gone or lacks an object that it had.
func (v *version) hasLost(before, after string) bool {
	old := v.earlier
	if !exists(after) {
		return old.mentionsUs(before) || old.isKustomizationFile(before) && old.leadsToOurs(filepath.Dir(before))
	}
	kept := sets.New[manifest.Key]()
	for _, obj := range v.content(after).file.Objects {
		kept.Insert(obj.Key)
	}
	isLost := func(obj *manifest.Object) bool { return !kept.Has(obj.Key) }
	return old.mentionsUs(before) && slices.ContainsFunc(old.content(before).file.Objects, isLost)
}
