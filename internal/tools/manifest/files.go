package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// maxFile is the most that is read of one file.
const maxFile = 32 << 20

// reader fills a Set.
type reader struct {
	*Set
	namespace string
	// seen has the paths that have been read, since two kustomizations may share a base.
	seen sets.Set[string]
	// kustomized has the directories of the kustomizations that only list resources.
	kustomized []string
}

// Read finds the objects in some files and directories. The path - is standard input. An object without a namespace
// gets the one given.
func Read(paths []string, stdin io.Reader, namespace string) (*Set, error) {
	set := &Set{SecretKeys: map[Key][]string{}, byKey: map[Key]*Object{}}
	r := &reader{Set: set, namespace: namespace, seen: sets.New[string]()}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = r.stream("standard input", stdin)
		} else {
			err = r.path(filepath.Clean(path))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, dir := range r.kustomized {
		if err := r.noteUnlisted(dir); err != nil {
			return nil, err
		}
	}
	return r.Set, nil
}

func (r *reader) skip(path, why string) { r.Skipped = append(r.Skipped, path+", "+why) }

func (r *reader) path(path string) error {
	if r.seen.Has(path) {
		return nil
	}
	r.seen.Insert(path)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return r.directory(path)
	case slices.Contains(kustomizationNames, filepath.Base(path)):
		return r.kustomization(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.stream(path, file)
}

// noteIfOurs notes a file that is left unread, if it has an object of ours. One in Markdown is only an example.
func (r *reader) noteIfOurs(path, why string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".md" {
		return
	}
	if content, _ := readFile(path); strings.Contains(content, v1alpha1.SchemeGroupVersion.String()) {
		r.skip(path, why)
	}
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

func (r *reader) directory(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
	}
	if i := slices.IndexFunc(kustomizationNames, has); i >= 0 {
		return r.path(filepath.Join(dir, kustomizationNames[i]))
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case isHidden(entry):
		case name == "templates" && has("Chart.yaml"):
			r.skip(path, "the templates of a Helm chart; to include them, pipe `helm template "+dir+"` into -f -")
		case entry.IsDir(), isManifest(name):
			err = r.path(path)
		case leadsToDirectory(path):
			r.skip(path, "a link to a directory; to include it, give it with -f")
		default:
			r.noteIfOurs(path, "whose name does not end in .yaml, .yml or .json")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isHidden is true of directories such as .git, and of what macOS and Emacs leave beside a file.
func isHidden(entry os.DirEntry) bool {
	name := entry.Name()
	return entry.IsDir() && strings.HasPrefix(name, ".") || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

func leadsToDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readText decodes as kubectl does: UTF-8, or UTF-16 after a byte-order mark.
func readText(name string, from io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxFile+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	case len(content) > maxFile:
		return "", fmt.Errorf("%s: it is larger than %d MiB", name, maxFile>>20)
	}
	content, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content) // What it cannot read, it replaces.
	if slices.Contains(content, 0) {
		return "", fmt.Errorf("%s: it is not UTF-8 text, but perhaps UTF-16 without a byte-order mark; save it as UTF-8", name)
	}
	return string(content), nil
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(path, file)
}
