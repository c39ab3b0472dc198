// Package gitrepo asks the git command about the repository around the working directory, and copies a commit out of
// it. It changes nothing in the repository, and runs none of its hooks.
package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repository is a Git repository with a working tree.
type Repository struct {
	// Top is the top of the working tree, with its symbolic links resolved.
	Top    string
	gitDir string
}

// Open finds the repository around the working directory.
func Open(ctx context.Context) (*Repository, error) {
	output, err := run(exec.CommandContext(ctx, "git", "rev-parse", "--show-toplevel", "--absolute-git-dir"))
	if err != nil {
		return nil, err
	}
	top, gitDir, _ := strings.Cut(output, "\n")
	top, err = filepath.EvalSymlinks(top)
	return &Repository{Top: top, gitDir: gitDir}, err
}

// readOnly has the settings without which git would run a hook, or write beside the index.
var readOnly = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
}

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	place := []string{"-C", r.Top, "--git-dir", r.gitDir, "--work-tree", r.Top}
	return exec.CommandContext(ctx, "git", slices.Concat(place, readOnly, args)...)
}

func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	return run(r.command(ctx, args...))
}

// list runs a command whose items each end in a zero byte.
func (r *Repository) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.git(ctx, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

func run(cmd *exec.Cmd) (string, error) {
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		said := strings.Join(strings.Fields(string(exit.Stderr)), " ")
		err = fmt.Errorf("git: %s", cmp.Or(said, exit.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// Rel gives the path from Top to an absolute path, and says whether that is inside the working tree. It follows the
// symbolic links that lead to the working tree, and none inside it.
func (r *Repository) Rel(path string) (rel string, inside bool) {
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		if rel, inside := r.Rel(parent); inside {
			return filepath.Join(rel, filepath.Base(path)), true
		}
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		rel, err = filepath.Rel(r.Top, resolved)
	}
	return rel, err == nil && filepath.IsLocal(rel)
}

// Ignored gives the files and directories of the working tree that Git ignores, from Top.
func (r *Repository) Ignored(ctx context.Context) ([]string, error) {
	return r.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// LeftOut gives the tracked files that a sparse checkout leaves out of the working tree, from Top.
func (r *Repository) LeftOut(ctx context.Context) (paths []string, err error) {
	entries, err := r.list(ctx, "ls-files", "-z", "-t")
	for _, entry := range entries {
		if path, skipped := strings.CutPrefix(entry, "S "); skipped {
			if _, err := os.Lstat(filepath.Join(r.Top, path)); err != nil {
				paths = append(paths, path)
			}
		}
	}
	return paths, err
}
