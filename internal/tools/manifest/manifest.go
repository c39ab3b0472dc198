// Package manifest reads the operator's objects from files, as kubectl and the API server would, and remembers where
// each came from. It applies the schemas' defaults and limits, but not their CEL rules.
package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Set is what some files hold.
type Set struct {
	// Objects has the operator's kinds and the Namespaces, in the order of the files.
	Objects []*Object
	// SecretKeys has the names of the keys of each Secret in the files, and never their values.
	SecretKeys map[Key][]string
	// Skipped says what was left unread, and may have been meant for the operator.
	Skipped []string
	// Unrendered names each kustomization that changes what its files say, and the command that renders it.
	Unrendered []string

	byKey map[Key]*Object
}

// Get gives an object, or nil.
func (s *Set) Get(key Key) *Object { return s.byKey[key] }

// Key names an object.
type Key struct{ Kind, Namespace, Name string }

func (k Key) String() string { return k.Kind + " " + cache.NewObjectName(k.Namespace, k.Name).String() }

// Typed is an object of any kind, as its Go type.
type Typed interface {
	metav1.Object
	runtime.Object
}

// Object is one object in a file.
type Object struct {
	Key
	// Typed has the defaults filled in. It is nil if there is a Fault.
	Typed Typed
	// Fault is why the API server would refuse the object, or nil.
	Fault *FieldError
	// NamespaceAssumed says that the file gives the object no namespace, so that it got the default one.
	NamespaceAssumed bool

	file string
	node *yaml.Node
}

// Fields gives the object as its file has it, without defaults, even if it has a Fault. Each call decodes it anew.
func (o *Object) Fields() map[string]any {
	var fields map[string]any
	_ = o.node.Decode(&fields) // The node was decoded once when it was read.
	return fields
}

// FieldError is something wrong with an object.
type FieldError struct {
	// Field is a path such as spec.users[2], or "".
	Field   string
	Message string
}

func (f *FieldError) Error() string { return strings.TrimPrefix(f.Field+": "+f.Message, ": ") }

// Position is a line of a file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// Compare orders positions by file, and then by line.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// At gives the line of a field, or else that of the nearest field around it. The field may be followed by a colon and
// a message.
func (o *Object) At(field string) Position {
	field, _, _ = strings.Cut(field, ":")
	node, line := o.node, o.node.Line
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if key, value := child(node, step); value != nil {
			node, line = value, key.Line
		} else {
			break
		}
	}
	return Position{o.file, line}
}

// Explain puts the file, the line and the object before an error that starts with a field.
func (o *Object) Explain(err error) error {
	return fmt.Errorf("%s: %s: %w", o.At(err.Error()), o.Key, err)
}

// child finds a key of a mapping, or an index of a sequence.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == step {
				return pair[0], pair[1]
			}
		}
	}
	return nil, nil
}

// texts gives every value that a mapping has under a key, and last the one that it gets from a merge.
func texts(node *yaml.Node, key string) (values []string) {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key {
			values = append(values, cmp.Or(pair[1].Alias, pair[1]).Value)
		}
	}
	var merged map[string]yaml.Node
	if _, merge := child(node, "<<"); merge != nil && node.Decode(&merged) == nil {
		values = append(values, merged[key].Value)
	}
	return values
}
