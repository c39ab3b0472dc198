package gitrepo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Copy writes every tracked file of a commit into a directory, as a checkout would. It includes each submodule whose
// commit this clone has. The index that git needs is kept beside the directory, so the parent should be temporary too.
//
// `git archive` would leave out what is marked export-ignore, and `git worktree` would write into the repository.
func (r *Repository) Copy(ctx context.Context, commit, dir string) error {
	c := copier{original: r, top: dir}
	return c.copy(ctx, r.gitDir, commit, ".")
}

type copier struct {
	original *Repository
	top      string
}

// copy writes the repository, or one of its submodules, at a path from the top.
func (c copier) copy(ctx context.Context, gitDir, commit, path string) error {
	to := &Repository{Top: filepath.Join(c.top, path), gitDir: gitDir}
	if err := os.MkdirAll(to.Top, 0o700); err != nil {
		return err
	}
	index := c.top + ".index"
	checkout := to.command(ctx, "-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
		"read-tree", "-u", "--reset", "--no-recurse-submodules", commit)
	checkout.Env = append(os.Environ(), "GIT_INDEX_FILE="+index)
	if _, err := run(checkout); err != nil {
		return err
	}
	if err := os.Remove(index); err != nil {
		return err
	}

	entries, err := to.list(ctx, "ls-tree", "-z", "-r", commit)
	for i := 0; i < len(entries) && err == nil; i++ {
		about, name, _ := strings.Cut(entries[i], "\t")
		switch fields := strings.Fields(about); fields[0] { // They are the mode, the type and the id.
		case modeLink:
			err = c.relink(filepath.Join(path, name))
		case modeSubmodule:
			err = c.copySubmodule(ctx, fields[2], filepath.Join(path, name))
		}
	}
	return err
}

func (c copier) copySubmodule(ctx context.Context, commit, path string) error {
	top := filepath.Join(c.original.Top, path)
	submodule := &Repository{Top: top, gitDir: filepath.Join(top, ".git")}
	if _, err := submodule.git(ctx, "cat-file", "-e", commit); err != nil {
		return ctx.Err() // The submodule stays empty, as it is after a plain clone.
	}
	return c.copy(ctx, submodule.gitDir, commit, path)
}

// relink has a symbolic link lead where it does in the working tree, except that it leads into the copy instead of
// into the working tree.
func (c copier) relink(path string) error {
	link := filepath.Join(c.top, path)
	target, err := os.Readlink(link)
	if err != nil {
		return nil //nolint:nilerr // With core.symlinks off, git writes a plain file.
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
			return nil
		}
		target = filepath.Join(c.original.Top, filepath.Dir(path), target)
	}
	if rel, inside := c.original.Rel(target); inside {
		target = filepath.Join(c.top, rel)
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(target, link)
}
