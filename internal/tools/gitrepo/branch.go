package gitrepo

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Branch is what HEAD has gained since it left another branch.
type Branch struct {
	// Base is the merge base: the last commit that both have.
	Base string
	// Messages has the messages of the commits after Base.
	Messages []string
}

// BranchFrom compares HEAD with a revision.
func (r *Repository) BranchFrom(ctx context.Context, revision string) (Branch, error) {
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return Branch{}, fmt.Errorf("this clone has no such branch or commit; %s", r.howToFetch(ctx, revision))
	}
	base, err := r.git(ctx, "merge-base", commit, "HEAD")
	if err != nil && r.isShallow(ctx) {
		return Branch{}, fmt.Errorf("this clone lacks the commit where HEAD left it; %s", r.howToFetch(ctx, revision))
	}
	if err != nil {
		return Branch{}, fmt.Errorf("it has no commit in common with HEAD (%w)", err)
	}
	messages, err := r.list(ctx, "log", "-z", "--no-show-signature", "--format=%B", commit+"..HEAD", "--")
	return Branch{Base: base, Messages: messages}, err
}

func (r *Repository) isShallow(ctx context.Context) bool {
	answer, _ := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

func (r *Repository) howToFetch(ctx context.Context, revision string) string {
	remotes, _ := r.git(ctx, "remote")
	remote, branch, _ := strings.Cut(revision, "/")
	fetch := "git fetch"
	if r.isShallow(ctx) {
		fetch += " --unshallow"
	}
	switch {
	case branch != "" && slices.Contains(strings.Fields(remotes), remote):
		// A clone of one branch stores no other, unless it is told where.
		fetch += fmt.Sprintf(" %s +%s:refs/remotes/%s", remote, branch, revision)
	case !r.isShallow(ctx):
		return "`git branch --all` lists its branches"
	}
	if r.isShallow(ctx) {
		return "it is shallow, so run `" + fetch + "`, or set fetch-depth: 0 on GitHub or GIT_DEPTH: 0 on GitLab"
	}
	return "if the name is right, run `" + fetch + "`"
}

// Change is a tracked path that may differ between a commit and the working tree.
type Change struct {
	// Path starts at Top.
	Path        string
	IsSubmodule bool
}

// The modes that Git gives to what is not a plain file.
const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// Changes compares the working tree with a commit. A file that was only touched is among the changes too.
func (r *Repository) Changes(ctx context.Context, commit string) (changes []Change, err error) {
	fields, err := r.list(ctx, "diff-index", "-z", "--raw", "--no-renames", "--ignore-submodules=dirty", commit, "--")
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(fields, 2) { // The first is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS".
		modes := strings.Fields(strings.TrimPrefix(entry[0], ":"))[:2]
		changes = append(changes, Change{Path: entry[1], IsSubmodule: slices.Contains(modes, modeSubmodule)})
	}
	return changes, nil
}
