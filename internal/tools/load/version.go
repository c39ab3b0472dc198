package load

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// version reads one version. It uses three ways to say where a file is:
//   - a path is absolute, and goes through no symbolic link;
//   - a name is what the user would type, and is shown;
//   - a key is the same for the same file in both versions, and is used in ids.
type version struct {
	// dir is where names start, and where commands run.
	dir string
	// names has the values of -f or --against, and roots each place that they name, once.
	names     []string
	roots     []root
	commands  []string
	env       []string
	namespace string
	stdin     io.Reader

	// base is the value of --base. With it, top is the top of the repository, and ignored has what Git ignores.
	base, top string
	ignored   sets.Set[string]
	isOld     bool
	// earlier is the old version, if this is the new one and the old one could be read.
	earlier *version

	contents       map[string]*content
	kustomizations map[string]*kustomization
	// included has the keys of what a kustomization lists.
	included sets.Set[string]
	// built has the keys of the kustomizations that were rendered. broken has the keys of those that were passed over,
	// although a part of them is missing.
	built, broken sets.Set[string]
	// taken has the keys of the files whose objects are in this version.
	taken sets.Set[string]

	files []*manifest.File
	// givenBy has the path of the plain file, or of the outermost kustomization, that gave each object under -f.
	givenBy map[manifest.Key]string
	// copies has each object by its key and its place.
	copies   map[manifest.Key]map[string]*manifest.Object
	watched  map[watchKey]*watched
	unknowns []Unknown
	skipped  []string
}

// root is what one -f or --against names.
type root struct{ name, path, key string }

func newVersion(o Options, dir string, names, commands []string) *version {
	v := &version{
		dir: dir, names: names, commands: commands, namespace: o.Namespace, stdin: o.Stdin, base: o.Base,
		contents: map[string]*content{}, kustomizations: map[string]*kustomization{}, watched: map[watchKey]*watched{},
		included: sets.New[string](), built: sets.New[string](), broken: sets.New[string](), taken: sets.New[string](),
		givenBy: map[manifest.Key]string{}, copies: map[manifest.Key]map[string]*manifest.Object{},
	}
	for _, name := range names {
		name = filepath.Clean(name)
		r := root{name: name, path: v.path(name), key: name}
		if !slices.ContainsFunc(v.roots, func(other root) bool { return other.path == r.path }) {
			v.roots = append(v.roots, r)
		}
	}
	return v
}

// alignWith takes the first --against for the old version of the first -f, and so on.
func (v *version) alignWith(edited *version) {
	for i := range min(len(v.roots), len(edited.roots)) {
		v.roots[i].key = edited.roots[i].key
	}
}

func (v *version) read(ctx context.Context) error {
	var found listing
	for _, r := range v.roots {
		if err := v.readRoot(ctx, r, &found); err != nil {
			return err
		}
	}
	if err := v.readKustomizations(ctx, found.kustomizations); err != nil {
		return err
	}
	if err := v.readFiles(ctx, found); err != nil {
		return err
	}
	for _, command := range v.commands {
		if err := v.render(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

func (v *version) readRoot(ctx context.Context, r root, found *listing) error {
	if r.name == "-" {
		return v.readStream(ctx, "standard input", func() (io.ReadCloser, error) { return io.NopCloser(v.stdin), nil })
	}
	info, err := os.Stat(r.path)
	switch {
	case os.IsNotExist(err):
		return nil // The other version has it.
	case err != nil:
		return err
	case info.IsDir():
		return v.walk(ctx, r.path, found)
	case info.Mode().IsRegular() && v.isKustomizationFile(r.path):
		found.kustomizations = append(found.kustomizations, filepath.Dir(r.path))
		return nil
	}
	v.taken.Insert(v.key(r.path))
	return v.readStream(ctx, r.name, func() (io.ReadCloser, error) { return os.Open(r.path) })
}

// readStream reads a file or a pipe that the user named. A pipe may keep it waiting, but only until the context ends.
func (v *version) readStream(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	var text string
	done := make(chan error, 1)
	go func() {
		stream, err := open()
		if err == nil {
			defer stream.Close()
			text, err = manifest.ReadText(name, stream)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
	}
	if v.isOld && v.top == "" && !anyObject.MatchString(text) {
		return fmt.Errorf("%s: %w", name, ErrEmpty)
	}
	file, err := manifest.Parse(name, text, v.namespace)
	if err != nil {
		return err
	}
	if !isRegular(v.path(name)) {
		file.Trace(func(origin string) (string, []*manifest.Object) { return origin, nil })
	}
	v.take(v.path(name), file)
	return nil
}

var anyObject = regexp.MustCompile(`(kind|items)["']?\s*:`)

// take adds what a file or a kustomization under -f gives to the version.
func (v *version) take(path string, file *manifest.File) {
	place := path
	if !isDir(path) {
		place = filepath.Dir(path)
	}
	v.add(v.key(place), file)
	for _, obj := range file.Objects {
		if obj.Kind != manifest.KindNamespace {
			v.givenBy[obj.Key] = path
		}
	}
	v.watchDocuments(file.Indirect)
}

// add adds objects to the version. Their place is the key of a directory, or the name of a command.
func (v *version) add(place string, file *manifest.File) {
	v.files = append(v.files, file)
	for _, obj := range file.Objects {
		if obj.Kind == manifest.KindNamespace {
			continue
		}
		if v.copies[obj.Key] == nil {
			v.copies[obj.Key] = map[string]*manifest.Object{}
		}
		v.copies[obj.Key][place] = obj
	}
}

// report notes that the edit of a file or a folder may hide a loss.
func (v *version) report(key, message string) {
	v.unknowns = append(v.unknowns, Unknown{"file/" + key, message})
}

func (v *version) skip(name, why string) {
	v.skipped = append(v.skipped, printable.Line(name+", "+why))
}
