package load

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// maxFiles is the most files that are looked at under -f.
const maxFiles = 200_000

// listing has the paths that were found under -f.
type listing struct{ files, kustomizations, charts, links []string }

func (v *version) walk(ctx context.Context, dir string, found *listing) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if isChart(dir) && v.chartIsOurs(dir, sets.New[string]()) {
		found.charts = append(found.charts, dir)
		return nil
	}
	entries, err := v.entries(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		path := filepath.Join(dir, entries[i].Name())
		switch {
		case len(found.files) >= maxFiles:
			err = fmt.Errorf("there are more than %d files; name the folders that hold the manifests", maxFiles)
		case entries[i].IsDir():
			err = v.walk(ctx, path, found)
		case isDir(path):
			found.links = append(found.links, path)
		case !isRegular(path):
		case v.isKustomizationFile(path):
			found.kustomizations = append(found.kustomizations, dir)
		default:
			found.files = append(found.files, path)
		}
	}
	return err
}

// entries lists a directory, without what is hidden and what Git ignores.
func (v *version) entries(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return isHidden(entry) || v.ignored.Has(filepath.Join(dir, entry.Name()))
	}), err
}

// isHidden is true of directories such as .github, of a worktree's file .git, and of what macOS and Emacs leave beside
// a file.
func isHidden(entry fs.DirEntry) bool {
	name := entry.Name()
	if entry.IsDir() {
		return strings.HasPrefix(name, ".")
	}
	return name == ".git" || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

// filesIn gives a file, or the files of a directory at any depth. It follows no link to a directory.
func (v *version) filesIn(path string) (files []string) {
	if isRegular(path) {
		return []string{path}
	}
	entries, _ := v.entries(path)
	for _, entry := range entries {
		if inner := filepath.Join(path, entry.Name()); entry.IsDir() || isRegular(inner) {
			files = append(files, v.filesIn(inner)...)
		}
	}
	return files
}

func (v *version) mentionsUs(path string) bool { return v.content(path).mentionsUs }

// readFiles reads what no kustomization lists.
func (v *version) readFiles(ctx context.Context, found listing) error {
	kustomized := sets.New(found.kustomizations...)
	for _, path := range found.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		target := v.key(v.path(path)) // The file may be a link.
		switch {
		case v.included.Has(target), v.taken.Has(target):
		case isSettings(path):
			v.watchSettings(path)
		case v.wasIncluded(target) && !v.wasBuilt(filepath.Dir(path)), isInside(kustomized, path):
			v.watchUnlisted(path) // wasBuilt excepts a folder that lost its kustomization. Flux applies those files.
		case v.content(path).err != nil, !isManifest(path):
			v.watchUnreadable(path)
		default:
			v.taken.Insert(target)
			v.take(path, v.content(path).file)
		}
	}
	for _, dir := range sets.List(v.deployedCharts().Insert(found.charts...)) {
		v.watchChart(dir, found.files)
	}
	for _, link := range found.links {
		v.watchLink(link)
	}
	return nil
}

// isInside says whether a path is one of some directories, or is inside one.
func isInside(dirs sets.Set[string], path string) bool {
	parent := filepath.Dir(path)
	return dirs.Has(path) || parent != path && isInside(dirs, parent)
}
