package load

import (
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// trail searches for a file of ours, through directories, kustomizations and charts.
type trail struct {
	*version
	// viaDeployers has it go on to what a Flux Kustomization or an Argo CD Application applies.
	viaDeployers bool
	seen         sets.Set[string]
}

// leadsToOurs says whether applying a path applies a file that mentions the operator.
func (v *version) leadsToOurs(path string) bool {
	return trail{v, false, sets.New[string]()}.leads(path)
}

// deploysOurs says whether a deployer leads to a file that mentions the operator, perhaps through other deployers.
func (v *version) deploysOurs(deployer *manifest.Indirect) bool {
	return trail{v, true, sets.New[string]()}.deploys(deployer)
}

func (t trail) leads(path string) bool {
	if t.seen.Has(path) {
		return false
	}
	t.seen.Insert(path)
	if isRegular(path) {
		return t.mentionsUs(path) || t.viaDeployers && slices.ContainsFunc(t.content(path).file.Indirect, t.deploys)
	}
	if k := t.kustomization(path); k != nil {
		return k.mentionsUs || slices.ContainsFunc(slices.Concat(k.resources, k.inputs), t.leads)
	}
	if isChart(path) && t.chartIsOurs(path, sets.New[string]()) {
		return true
	}
	entries, _ := t.entries(path)
	for _, entry := range entries {
		if t.leads(resolveFrom(path, entry.Name())) {
			return true
		}
	}
	return false
}

// variable is a part of a deployer's path that Argo CD or Flux fills in.
var variable = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}`)

func (t trail) deploys(deployer *manifest.Indirect) bool {
	return slices.ContainsFunc(t.foldersOf(deployer), t.leads)
}

// foldersOf gives the paths of the folders that a deployer applies.
func (v *version) foldersOf(deployer *manifest.Indirect) (dirs []string) {
	for _, top := range v.possibleTops(v.path(deployer.File)) {
		for _, path := range deployer.Paths {
			pattern := filepath.Join("/", variable.ReplaceAllString(path, "*"))
			if pattern == "/*" && len(deployer.Paths) > 1 {
				continue // The path is one of those that a generator lists.
			}
			matches, _ := filepath.Glob(filepath.Join(globSyntax.ReplaceAllString(top, `\$0`), pattern))
			dirs = append(dirs, matches...)
		}
	}
	return dirs
}

// appliesThrough gives the key of the folder through which a deployer applies a plain file or an outermost
// kustomization. It gives "" if the deployer does not apply it.
func (v *version) appliesThrough(deployer *manifest.Indirect, path string) string {
	for _, dir := range v.foldersOf(deployer) {
		if dir == path || holds(dir, path) && (!deployer.IsShallow || dir == filepath.Dir(path)) {
			return v.key(dir)
		}
	}
	return ""
}

var globSyntax = regexp.MustCompile(`[*?[\\]`)

// possibleTops gives the directories that may be the top of a file's repository. Without --base, these are the
// directories above the file, up to the one with .git or else up to -f or the working directory.
func (v *version) possibleTops(path string) (dirs []string) {
	if v.top != "" {
		return []string{v.top}
	}
	r, _ := v.rootOf(path)
	var withinRoot []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if exists(filepath.Join(dir, ".git")) {
			return dirs
		}
		if holds(r.path, dir) || holds(v.dir, dir) {
			withinRoot = append(withinRoot, dir)
		}
	}
	return withinRoot
}
