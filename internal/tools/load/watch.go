package load

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// watched is something whose effect on the operator's objects is unknown. That is harmless until it changes.
type watched struct {
	path, name string
	// what describes it, and advice says how to have it planned.
	what, advice string
	digests      []string

	// isForeign says that it has nothing to do with the operator in this version, though it may in the other.
	isForeign bool
	// steers says that it holds no objects, and decides how others are applied.
	steers bool
	// isUnlisted says that no kustomization lists it, so it is probably not applied.
	isUnlisted bool
	// err is why kubectl would refuse it.
	err error
	// chart has a chart's name.
	chart []string
	// deployer is set if it is one.
	deployer *manifest.Indirect
}

// watchKey is a file's key, and the name of a document in the file if only that is watched.
type watchKey struct{ file, document string }

func (v *version) watch(path, document, what string) *watched {
	key := watchKey{v.key(path), document}
	if v.watched[key] == nil {
		advice := "plan it with a --render that prints its objects"
		v.watched[key] = &watched{path: path, name: v.name(path), what: what, advice: advice}
	}
	return v.watched[key]
}

func (v *version) addDigests(w *watched, files []string) {
	for _, file := range files {
		if !isProse(file) {
			w.digests = append(w.digests, v.key(file)+digestOf(file))
		}
	}
}

func (v *version) watchFile(path, what string) *watched {
	w := v.watch(path, "", what)
	w.digests = []string{digestOf(path)}
	return w
}

func (v *version) watchUnreadable(path string) {
	switch c := v.content(path); {
	case !c.mentionsUs:
	case c.isTemplate:
		v.watchFile(path, "a template")
	case c.err != nil:
		w := v.watchFile(path, "a file that cannot be read ("+c.err.Error()+")")
		w.advice, w.err = "", c.err
	default:
		v.watchFile(path, "a file whose name does not end in .yaml, .yml or .json")
	}
}

// watchUnlisted watches a file that no kustomization lists. If the file's own folder has a working kustomization,
// nothing applies the file, and it is only noted as skipped. In any other folder the file may be applied, since a
// GitOps tool can be pointed straight at that folder.
func (v *version) watchUnlisted(path string) {
	const what = "which no kustomization lists"
	c, beside := v.content(path), v.kustomization(filepath.Dir(path))
	isNoDeployer := func(d *manifest.Indirect) bool { return d.Paths == nil }
	v.watchDocuments(slices.DeleteFunc(slices.Clone(c.file.Indirect), isNoDeployer))
	switch {
	case !c.mentionsUs:
	case c.isTemplate, !isManifest(path): // It may be the source of a file that is listed.
		v.watchUnreadable(path)
	case beside != nil && !beside.isBroken:
		v.skip(v.name(path), what)
	default:
		w := v.watchFile(path, what)
		w.advice, w.isUnlisted = "if it is applied, give its folder to a plan of its own", true
	}
}

// watchComponent watches a component that no kustomization lists, since a Flux Kustomization may list it.
func (v *version) watchComponent(dir string) {
	if v.leadsToOurs(dir) {
		w := v.watch(dir, "", "a kustomize component that no kustomization lists")
		w.isUnlisted = true
		v.addDigests(w, slices.Concat(v.filesIn(dir), v.partsOf(dir)))
	}
}

// isSettings is true of the files in which Flux and Argo CD look for how to apply a folder.
func isSettings(path string) bool {
	name := filepath.Base(path)
	return name == ".sourceignore" || strings.HasPrefix(name, ".argocd-source")
}

func (v *version) watchSettings(path string) {
	w := v.watchFile(path, "which tells the GitOps tool what to apply")
	w.advice, w.steers = "", true
	w.isForeign = !slices.ContainsFunc(v.filesIn(filepath.Dir(path)), v.mentionsUs)
}

func (v *version) watchLink(link string) {
	target := v.path(link)
	if _, inside := v.rootOf(target); inside || v.included.Has(v.key(target)) {
		return
	}
	if files := v.filesIn(target); slices.ContainsFunc(files, v.mentionsUs) {
		w := v.watch(link, "", "a link to a directory")
		w.advice = "plan it with -f " + quote(w.name)
		v.addDigests(w, files)
	}
}

func (v *version) watchDocuments(documents []*manifest.Indirect) {
	for _, d := range documents {
		w := v.watch(v.path(d.File), d.What+" "+d.Name, d.What)
		w.name, w.digests = d.File, append(w.digests, d.Digest)
		if d.Paths != nil {
			w.what = d.What + " that leads to the operator's objects"
			w.advice, w.steers, w.deployer = v.howToRender(d), true, d
			w.isForeign = !v.deploysOurs(d)
		}
	}
}

func (v *version) howToRender(deployer *manifest.Indirect) string {
	if deployer.Kind != "Kustomization" {
		return "in place of -f, plan it with a --render that applies the same settings"
	}
	path := filepath.Clean(deployer.Paths[0])
	if v.top != "" {
		path = relative(v.dir, filepath.Join(v.top, path))
	}
	return "in place of -f, plan it with --render " + quote(fmt.Sprintf(
		"flux build kustomization %s --path %s --kustomization-file %s --dry-run",
		quote(deployer.Name), quote(path), quote(deployer.File)))
}

// reviewWatched reports each watched thing that has changed, and notes the others as skipped. A manifest
// that the edit leaves unreadable is an error.
func (v *version) reviewWatched() error {
	before := map[watchKey]*watched{}
	if v.earlier != nil {
		before = v.earlier.watched
	}
	all := maps.Clone(before)
	maps.Copy(all, v.watched)
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b watchKey) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.document, b.document))
	}) {
		old, edited, w := before[key], v.watched[key], all[key]
		changed := old == nil || edited == nil || !sameItems(old.digests, edited.digests)
		switch {
		case w.isForeign && (old == nil || old.isForeign):
		case changed && edited != nil && edited.err != nil:
			return edited.err
		case w.isUnlisted && edited == nil && v.taken.Has(key.file): // It is listed now.
		case old == nil && w.deployer != nil && v.earlier != nil && v.appliesNothingOld(w.deployer):
		case changed && v.earlier != nil && (old != nil || !w.isUnlisted):
			message := fmt.Sprintf("the edit touches %s, %s, and the plan cannot tell what that does", w.name, w.what)
			if edited != nil || !w.steers { // There is no use in rendering with a deployer that is gone.
				message = joinClauses(message, w.advice)
			}
			v.report(key.file, message)
		case !w.steers:
			v.skip(w.name, joinClauses(w.what, w.advice))
		}
	}
	return nil
}

// appliesNothingOld is true of a deployer that comes together with all that it applies, as a new team's does.
func (v *version) appliesNothingOld(deployer *manifest.Indirect) bool {
	for key, path := range v.givenBy {
		if v.earlier.copies[key] != nil && v.appliesThrough(deployer, path) != "" {
			return false
		}
	}
	return !v.earlier.deploysOurs(deployer)
}

func joinClauses(first, second string) string { return strings.TrimSuffix(first+"; "+second, "; ") }

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
