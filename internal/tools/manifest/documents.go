package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
)

// The kinds of Kubernetes's own that are read.
const (
	KindNamespace = "Namespace"
	KindSecret    = "Secret"
)

var clusterScoped = []string{KindNamespace, "TerdutServer", "TerdutUser"}

func (r *reader) stream(file string, from io.Reader) error {
	content, err := readText(file, from)
	if err != nil {
		return err
	}
	if isJSON(content) {
		return r.documents(file, jsonDocuments(content))
	}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return syntaxError(file, err)
		}
		if err := r.documents(file, document.Content); err != nil {
			return err
		}
	}
}

var lineOfError = regexp.MustCompile(`line (\d+): (.*)`)

func syntaxError(file string, err error) error {
	if parts := lineOfError.FindStringSubmatch(err.Error()); parts != nil {
		return fmt.Errorf("%s:%s: %s", file, parts[1], parts[2])
	}
	return fmt.Errorf("%s: %w", file, err)
}

func (r *reader) documents(file string, nodes []*yaml.Node) (err error) {
	for _, node := range nodes {
		_, items := child(node, "items")
		_, spec := child(node, "spec")
		switch {
		case items != nil && items.Kind == yaml.SequenceNode && spec == nil:
			err = r.documents(file, items.Content)
		case isOurs(node), kindOf(node) == KindNamespace:
			err = r.object(file, node)
		case kindOf(node) == KindSecret:
			r.secret(node)
		default:
			r.noteNested(file, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isOurs is generous, so that a typo in the kind or in the apiVersion, or a forgotten ---, is refused, and not skipped.
func isOurs(node *yaml.Node) bool {
	return slices.ContainsFunc(slices.Concat(texts(node, "apiVersion"), texts(node, "kind")), func(text string) bool {
		return strings.HasPrefix(strings.ToLower(text), "terdut")
	})
}

func kindOf(node *yaml.Node) string { return cmp.Or(texts(node, "kind")...) }

// noteNested notes our objects inside another document, such as a chart's values.
func (r *reader) noteNested(file string, node *yaml.Node) {
	if _, metadata := child(node, "metadata"); metadata != nil && isOurs(node) {
		r.skip(Position{file, node.Line}.String(), "an object inside another document")
		return
	}
	for _, inner := range node.Content {
		r.noteNested(file, inner)
	}
}

func (r *reader) object(file string, node *yaml.Node) error {
	retag(node)
	var fields map[string]any
	if err := node.Decode(&fields); err != nil { // It refuses a key that is given twice.
		return syntaxError(file, err)
	}
	metadata, _ := fields["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	obj := &Object{Key: Key{Kind: kindOf(node), Name: name}, file: file, node: node}
	if !slices.Contains(clusterScoped, obj.Kind) {
		namespace, _ := metadata["namespace"].(string)
		obj.Namespace = cmp.Or(namespace, r.namespace)
		obj.NamespaceAssumed = namespace == ""
	}

	switch other := r.byKey[obj.Key]; {
	case other == nil:
		obj.Typed, obj.Fault = decode(obj.Key, fields)
		r.byKey[obj.Key] = obj
	case obj.Kind == KindNamespace:
		return nil // Each of the directories that share a namespace may declare it.
	default:
		obj.Fault = &FieldError{Message: "it is also in " + other.At("").String()}
	}
	r.Objects = append(r.Objects, obj)
	return nil
}

// secret keeps the names of a Secret's keys, which SOPS leaves readable too.
func (r *reader) secret(node *yaml.Node) {
	var secret struct {
		Metadata   struct{ Name, Namespace string }
		Data       map[string]yaml.Node
		StringData map[string]yaml.Node `yaml:"stringData"`
	}
	if node.Decode(&secret) != nil {
		return // Its keys are unknown, like those of a Secret that is not in the files.
	}
	key := Key{KindSecret, cmp.Or(secret.Metadata.Namespace, r.namespace), secret.Metadata.Name}
	names := sets.New(r.SecretKeys[key]...).Union(sets.KeySet(secret.Data)).Union(sets.KeySet(secret.StringData))
	r.SecretKeys[key] = sets.List(names)
}

var oldBoolean = regexp.MustCompile(`^(?:([yY]|[yY]es|YES|[oO]n|ON)|[nN]|[nN]o|NO|[oO]ff|OFF)$`)

// retag reads scalars as kubectl does: a key and a date are text, and a bare yes or no is a boolean.
func retag(node *yaml.Node) {
	for i, inner := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		switch {
		case inner.Kind != yaml.ScalarNode:
			retag(inner)
		case inner.Tag == "!!merge", inner.Style != 0:
		case isKey, inner.Tag == "!!timestamp":
			inner.Tag = "!!str"
		default:
			if parts := oldBoolean.FindStringSubmatch(inner.Value); parts != nil {
				inner.Tag, inner.Value = "!!bool", fmt.Sprint(parts[1] != "")
			}
		}
	}
}

func decode(key Key, fields map[string]any) (Typed, *FieldError) {
	var typed Typed = &corev1.Namespace{}
	if key.Kind != KindNamespace {
		empty, err := scheme.Scheme.New(v1alpha1.SchemeGroupVersion.WithKind(key.Kind))
		if err != nil || schemas()[key.Kind] == nil {
			return nil, &FieldError{"kind", fmt.Sprintf("%q is none of the operator's kinds", key.Kind)}
		}
		if fault := schemas()[key.Kind].apply(fields, nil); fault != nil {
			return nil, fault
		}
		typed = empty.(Typed)
	}

	encoded, err := json.Marshal(fields)
	unknown, decodeErr := strictjson.UnmarshalStrict(encoded, typed)
	// A status may come from a later release.
	unknown = slices.DeleteFunc(unknown, func(err error) bool { return strings.Contains(err.Error(), `"status.`) })
	if err := cmp.Or(err, decodeErr, cmp.Or(unknown...)); err != nil {
		return nil, &FieldError{"metadata", err.Error()} // The schema has checked the rest.
	}
	typed.SetNamespace(key.Namespace)
	if faults := validation.ValidateObjectMetaAccessor(typed, key.Namespace != "", validation.NameIsDNSSubdomain, field.NewPath("metadata")); len(faults) > 0 {
		return nil, &FieldError{faults[0].Field, faults[0].ErrorBody()}
	}
	return typed, nil
}
