package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/gitrepo"
)

// loadBranch compares the working tree with a copy of the merge base. The working directory is dir.
func loadBranch(ctx context.Context, o Options, dir string) (*Versions, error) {
	repo, err := gitrepo.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("--base needs git and a repository: %w", err)
	}
	branch, err := repo.BranchFrom(ctx, o.Base)
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", o.Base, err)
	}
	edited, err := workingTree(ctx, o, repo, dir)
	if err != nil {
		return nil, err
	}

	temp, err := makeTemp()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	top := filepath.Join(temp, filepath.Base(repo.Top))
	if err := repo.Copy(ctx, branch.Base, top); err != nil {
		return nil, fmt.Errorf("copying the old version: %w", err)
	}
	old, err := edited.copyIn(top, o, repo)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, branch.Base)
	if err != nil {
		return nil, err
	}

	versions, err := compare(ctx, old, edited, changes)
	if err != nil {
		return nil, err
	}
	versions.Allowed = allowedBy(branch.Messages)
	return versions, nil
}

// workingTree prepares the new version. It refuses a path that has no old version for Git to give.
func workingTree(ctx context.Context, o Options, repo *gitrepo.Repository, dir string) (*version, error) {
	ignored, err := repo.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	leftOut, err := repo.LeftOut(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range o.Files {
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, name)
		}
		rel, inside := repo.Rel(path)
		if name == "-" {
			return nil, errors.New("--base has no old version of standard input; give the command to --render instead")
		}
		if !inside || !holds(repo.Top, resolveFrom(dir, name)) {
			return nil, fmt.Errorf("--base has no old version of %s, which is outside the repository", name)
		}
		names = append(names, relative(dir, filepath.Join(repo.Top, rel)))
	}

	v := newVersion(o, dir, names, o.Render)
	v.top, v.ignored = repo.Top, sets.New[string]()
	for _, path := range ignored {
		v.ignored.Insert(filepath.Join(v.top, path))
	}
	for _, r := range v.roots {
		if isInside(v.ignored, r.path) {
			return nil, fmt.Errorf("--base has no old version of %s, which Git ignores; "+
				"give the command that writes it to --render instead", r.name)
		}
	}
	for _, path := range leftOut {
		if r, inside := v.rootOf(filepath.Join(v.top, path)); inside {
			return nil, fmt.Errorf("the sparse checkout leaves out %s, which would look deleted; "+
				"run `git sparse-checkout add %s`", path, quote(v.key(r.path)))
		}
	}
	return v, nil
}

// copyIn prepares the old version, whose files are under another top.
func (v *version) copyIn(top string, o Options, repo *gitrepo.Repository) (*version, error) {
	dir := filepath.Join(top, v.key(v.dir))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	old := newVersion(o, dir, v.names, o.Render)
	old.top, old.env = top, environmentIn(top, dir, repo)
	for _, name := range v.names {
		if !exists(v.path(name)) && !exists(old.path(name)) {
			return nil, fmt.Errorf("%s is neither in the working tree nor in %s", name, o.Base)
		}
	}
	for _, command := range o.Render {
		if old.namesWorkingTree(command, repo) {
			return nil, fmt.Errorf("--render %s has the path of the working tree, so it would render the new version "+
				"twice; use a relative path", quote(command))
		}
	}
	return old, nil
}

// environmentIn gives the environment for a command in the copy. A variable such as GITHUB_WORKSPACE leads into the
// copy instead of the working tree, and git does not find the real repository.
func environmentIn(top, dir string, repo *gitrepo.Repository) (env []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name) {
			continue
		}
		if filepath.IsAbs(value) {
			if rel, inside := repo.Rel(value); inside && exists(filepath.Join(top, rel)) {
				value = filepath.Join(top, rel)
			}
		}
		env = append(env, name+"="+value)
	}
	return append(env, "PWD="+dir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(top))
}

// namesWorkingTree says whether a command would read the working tree although it runs in the copy.
func (v *version) namesWorkingTree(command string, repo *gitrepo.Repository) bool {
	values := map[string]string{}
	for _, variable := range v.env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	delete(values, "PATH") // It may lead to tools in the working tree, which Git does not track.
	command = os.Expand(strings.ReplaceAll(command, "~/", "$HOME/"), func(name string) string { return values[name] })
	command = strings.ReplaceAll(command, v.top, ".")

	// The path is looked for whole, since it may have spaces, and as a word, since the word may go through a link.
	whole := regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(repo.Top) + `($|[^\w.-])`)
	return whole.MatchString(command) || slices.ContainsFunc(wordsOf(command), func(word string) bool {
		_, inside := repo.Rel(word)
		return filepath.IsAbs(word) && inside
	})
}

func (v *version) reviewSubmodules(changes []gitrepo.Change) {
	for _, change := range changes {
		path := filepath.Join(v.top, change.Path)
		overlaps := func(r root) bool { return holds(r.path, path) || holds(path, r.path) }
		if change.IsSubmodule && slices.ContainsFunc(v.roots, overlaps) {
			message := fmt.Sprintf("the submodule %s has changed, and the plan may not see all that it holds", v.name(path))
			v.unknowns = append(v.unknowns, Unknown{"submodule/" + change.Path, message})
		}
	}
}

// allowLine takes all the text after "Plan-Allow:" as the id. A line with extra words then matches no finding. A
// blocked plan lists that id as not found, so the author sees the mistake.
var allowLine = regexp.MustCompile(`(?im)^[ \t]*Plan-Allow:[ \t]*(.*\S)`)

func allowedBy(messages []string) (ids []string) {
	for _, match := range allowLine.FindAllStringSubmatch(strings.Join(messages, "\n"), -1) {
		ids = append(ids, match[1])
	}
	return ids
}
