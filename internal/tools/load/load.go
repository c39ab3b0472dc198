// Package load finds the old and the new version of some manifests: in files, in Git, and in what commands print. It
// imitates no renderer, and runs the user's own. What it cannot read it watches, and reports if that has changed.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/terdut-operator/terdut-operator/internal/tools/gitrepo"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// Options says where the versions are. Its fields are the flags of plan.
type Options struct {
	// Files has the files and directories of the new version. The path - is Stdin.
	Files []string
	// Render has shell commands that print more of the new version.
	Render []string
	// Against has the files and directories of the old version.
	Against []string
	// Base is a Git revision. If it is set, Files and Render give the old version too, at the merge base with HEAD.
	Base string
	// Namespace is given to the objects that have none.
	Namespace string
	Stdin     io.Reader
}

// Versions is what was loaded.
type Versions struct {
	New *manifest.Set
	// Old is nil if none was asked for, or if it could not be read.
	Old *manifest.Set
	// OldErr is why the old version could not be read. It is among the Unknowns too.
	OldErr error
	// Unknowns has what may hide a loss.
	Unknowns []Unknown
	// Allowed has the ids in the Plan-Allow lines of the commits after the merge base.
	Allowed []string
}

// Unknown is something that could not be read or compared.
type Unknown struct{ ID, Message string }

// ErrEmpty is an old version that holds no object of any kind, as is the output of a command that failed.
var ErrEmpty = errors.New("it holds no object of any kind, so the command that wrote it may have failed")

// Load reads both versions. An error means that the options are wrong, or that the new version cannot be read. Its text
// is safe to print. Load removes its temporary files before it returns, also if the context ends.
func Load(ctx context.Context, o Options) (*Versions, error) {
	versions, err := load(ctx, o)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, escapedError{err}
	}
	return versions, nil
}

func load(ctx context.Context, o Options) (*Versions, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	dir, err := resolve(".")
	if err != nil {
		return nil, err
	}
	if o.Base != "" {
		return loadBranch(ctx, o, dir)
	}

	edited := newVersion(o, dir, o.Files, o.Render)
	var old *version
	if o.Against != nil {
		old = newVersion(o, dir, o.Against, nil)
		old.alignWith(edited)
	}
	return compare(ctx, old, edited, nil)
}

func (o Options) check() error {
	all := slices.Concat(o.Files, o.Against)
	switch {
	case slices.Contains(all, ""), slices.Contains(o.Render, ""):
		return errors.New("a path or a command is empty; perhaps a variable is not set")
	case slices.Contains(o.Files, "-") && slices.Contains(o.Against, "-"):
		return errors.New("only one of -f and --against can read standard input")
	case o.Base != "":
		return nil
	}
	for _, path := range all {
		if _, err := os.Stat(path); err != nil && path != "-" {
			return err
		}
	}
	isNotInNew := func(old string) bool {
		return !slices.ContainsFunc(o.Files, func(edited string) bool { return sameFile(old, edited) })
	}
	if o.Render == nil && len(o.Against) == len(o.Files) && !slices.ContainsFunc(o.Against, isNotInNew) {
		return errors.New("-f and --against name the same files, so nothing could ever differ")
	}
	return nil
}

// compare reads two versions, of which the old one may be nil. The changes are those that Git knows of.
func compare(ctx context.Context, old, edited *version, changes []gitrepo.Change) (*Versions, error) {
	versions := &Versions{}
	if old != nil {
		old.isOld = true
		err := old.read(ctx)
		if err == nil {
			versions.Old = manifest.NewSet(old.files...)
			edited.earlier = old
		} else {
			versions.OldErr = escapedError{fmt.Errorf("the old version cannot be read: %w", err)}
			message := "the old version cannot be read, so anything in it may be lost: " + old.oneLine(err)
			versions.Unknowns = []Unknown{{"old-version", message}}
		}
	}
	if err := edited.read(ctx); err != nil {
		return nil, err
	}
	if err := edited.reviewWatched(); err != nil {
		return nil, err
	}
	if edited.earlier != nil {
		edited.reviewDepartures()
		edited.reviewCopies()
		edited.reviewUnread(changes)
		edited.reviewSubmodules(changes)
	}
	versions.Unknowns = append(versions.Unknowns, edited.unknowns...)
	versions.New = manifest.NewSet(edited.files...)
	versions.New.Skipped = edited.skipped
	if errors.Is(versions.OldErr, ErrEmpty) && len(versions.New.Objects) == 0 {
		return nil, errors.New("found none of the operator's objects in either version")
	}
	return versions, nil
}
