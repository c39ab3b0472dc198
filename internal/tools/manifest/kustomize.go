package manifest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	// harmless is the fields of a kustomization that change neither the name nor the spec of one of our objects.
	harmless = []string{
		"apiVersion", "kind", "metadata", "labels", "commonLabels", "images", "replicas",
		"configMapGenerator", "secretGenerator", "generatorOptions", "sortOptions", "buildMetadata",
	}
)

// kustomization reads what the file lists and nothing else, since to take a file off that list deletes its objects.
func (r *reader) kustomization(path string) error {
	content, err := readFile(path)
	if err != nil {
		return err
	}
	var k struct {
		Resources, Bases []string
		Others           map[string]yaml.Node `yaml:",inline"`
	}
	if err := yaml.Unmarshal([]byte(content), &k); err != nil {
		return syntaxError(path, err)
	}
	dir := filepath.Dir(path)
	maps.DeleteFunc(k.Others, func(field string, _ yaml.Node) bool { return slices.Contains(harmless, field) })
	if len(k.Others) > 0 {
		r.Unrendered = append(r.Unrendered, fmt.Sprintf("%s has %s, which only kustomize can apply; pipe `kubectl kustomize %s` into -f -",
			path, strings.Join(slices.Sorted(maps.Keys(k.Others)), " and "), dir))
	}

	for _, resource := range slices.Concat(k.Resources, k.Bases) {
		if strings.Contains(resource, ":") || strings.HasPrefix(resource, "github.com/") {
			r.skip(path, "for the remote resources that it lists")
		} else if err := r.path(filepath.Join(dir, resource)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(k.Others) == 0 {
		r.kustomized = append(r.kustomized, dir)
	}
	return nil
}

// noteUnlisted notes the files of ours beside a kustomization that nothing has read.
func (r *reader) noteUnlisted(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case name != "." && entry.IsDir() && isHidden(entry):
			return fs.SkipDir
		case !r.seen.Has(path):
			r.seen.Insert(path)
			r.noteIfOurs(path, "which no kustomization lists")
		}
		return nil
	})
}
