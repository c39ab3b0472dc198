package load

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// path gives the path for a name.
func (v *version) path(name string) string { return resolveFrom(v.dir, name) }

// name gives the name for a path.
func (v *version) name(path string) string {
	if r, inside := v.rootOf(path); inside {
		return filepath.Join(r.name, relative(r.path, path))
	}
	return relative(v.dir, path)
}

// key gives the key for a path.
func (v *version) key(path string) string {
	if v.top != "" || len(v.roots) == 0 {
		return relative(cmp.Or(v.top, v.dir), path)
	}
	r, _ := v.rootOf(path)
	return filepath.Join(r.key, relative(r.path, path))
}

// rootOf gives the root that holds a path, or else the first one.
func (v *version) rootOf(path string) (r root, inside bool) {
	if len(v.roots) == 0 {
		return root{}, false
	}
	i := slices.IndexFunc(v.roots, func(r root) bool { return holds(r.path, path) })
	return v.roots[max(i, 0)], i >= 0
}

func (v *version) isRoot(path string) bool {
	return slices.ContainsFunc(v.roots, func(r root) bool { return r.path == path })
}

// resolve gives the absolute path of a file, without symbolic links.
func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// resolveFrom is resolve from another directory. It also gives a path for what does not exist, and for a pipe.
func resolveFrom(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	resolved, _ := resolve(name)
	return cmp.Or(resolved, filepath.Clean(name))
}

// relative gives the way from one absolute path to another.
func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to) // It fails only if one of them is not absolute.
	return rel
}

// holds says whether a path is a directory, or is inside that directory.
func holds(dir, path string) bool { return filepath.IsLocal(relative(dir, path)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
