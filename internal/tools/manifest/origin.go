package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// originAnnotation is where kustomize says which file an object came from, if it is asked to.
const originAnnotation = "config.kubernetes.io/origin"

// maxOrigin is the length of the longest such annotation that is read.
const maxOrigin = 4096

// helmSource is the comment that Helm puts before each document.
var helmSource = regexp.MustCompile(`\A(?:---\n)?# Source: (.+)`)

// originOf gives the file from which kustomize or Helm says that it rendered a document, or "".
func (p *parser) originOf(node *yaml.Node) string {
	if source := helmSource.FindStringSubmatch(p.section.text); source != nil {
		return source[1]
	}
	var origin struct{ Path, Repo string }
	annotation := text(node, "metadata", "annotations", originAnnotation)
	if annotation == "" || len(annotation) > maxOrigin || yaml.Unmarshal([]byte(annotation), &origin) != nil {
		return ""
	}
	if origin.Repo != "" {
		return "" // The path is in another repository.
	}
	return origin.Path
}

// dropOrigin removes the annotation, so that moving an object to another file does not look like an edit.
func dropOrigin(node *yaml.Node) {
	for _, annotations := range find(node, "metadata", "annotations") {
		if key, _ := child(annotations, originAnnotation); key != nil {
			i := slices.Index(annotations.Content, key)
			annotations.Content = slices.Delete(annotations.Content, i, i+2)
		}
	}
}

// Trace places each rendered document in the file that the renderer named. Given that name, open returns the name to
// show, and the objects in that file if it can be parsed.
func (f *File) Trace(open func(origin string) (name string, objects []*Object)) {
	for _, obj := range f.Objects {
		if obj.origin != "" {
			name, objects := open(obj.origin)
			obj.source = cmp.Or(obj.sourceAmong(objects), &Object{})
			obj.file = name
		}
	}
	for _, document := range f.Indirect {
		if document.origin != "" {
			document.File, _ = open(document.origin)
		}
	}
}

// sourceAmong finds the object that this one was rendered from, or nil if that is not clear. The renderer may have
// changed the namespace, and added to the name.
func (o *Object) sourceAmong(objects []*Object) *Object {
	for _, matches := range []func(*Object) bool{
		func(other *Object) bool { return other.Key == o.Key },
		func(other *Object) bool { return other.Kind == o.Kind && other.Name == o.Name },
		func(other *Object) bool { return other.Kind == o.Kind && strings.Contains(o.Name, other.Name) },
	} {
		if i := slices.IndexFunc(objects, matches); i >= 0 && !slices.ContainsFunc(objects[i+1:], matches) {
			return objects[i]
		}
	}
	return nil
}
