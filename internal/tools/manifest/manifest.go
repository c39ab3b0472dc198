// Package manifest reads the operator's objects from text, as kubectl and the API server would, and remembers where
// each came from. It applies the defaults, the limits and the rules of the CRDs.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

// Set is what some files hold.
type Set struct {
	// Objects has the operator's kinds and the Namespaces, in the order of the files.
	Objects []*Object
	// SecretKeys has the names of the keys of each Secret in the files, and never their values.
	SecretKeys map[Key][]string
	// DefinedKinds has each of the operator's kinds whose CRD is in the files.
	DefinedKinds []string
	// Skipped says what was left unread, and may have been meant for the operator.
	Skipped []string

	byKey map[Key][]*Object
}

// NewSet joins some files into one Set. If two objects have the same key, the later object gets a Fault. A repeated
// Namespace is ignored instead.
func NewSet(files ...*File) *Set {
	s := &Set{SecretKeys: map[Key][]string{}, byKey: map[Key][]*Object{}}
	for _, file := range files {
		for _, obj := range file.Objects {
			s.add(obj)
		}
		s.DefinedKinds = append(s.DefinedKinds, file.DefinedKinds...)
		for key, names := range file.Secrets {
			s.SecretKeys[key] = sets.List(sets.New(s.SecretKeys[key]...).Insert(names...))
		}
	}
	return s
}

func (s *Set) add(obj *Object) {
	switch other := s.Get(obj.Key); {
	case other == nil:
	case obj.Kind == KindNamespace:
		return // Each of the directories that share a namespace may declare it.
	default:
		obj.Typed, obj.Fault = nil, &FieldError{Message: "it is also in " + other.At("").String()}
	}
	s.Objects, s.byKey[obj.Key] = append(s.Objects, obj), append(s.byKey[obj.Key], obj)
}

// Get gives an object, or nil.
func (s *Set) Get(key Key) *Object { return cmp.Or(s.byKey[key]...) }

// Copies gives each object that has a key. There are several if the files give the object more than once.
func (s *Set) Copies(key Key) []*Object { return s.byKey[key] }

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
	// EmptyKeys has the path of each key in the spec that has nothing after it. Typed has those keys as left out.
	EmptyKeys []string
	// NamespaceAssumed says that the file gives the object no namespace, so that it got the default one.
	NamespaceAssumed bool

	file string
	// section has the object's text. It is parsed again when it is needed, since nodes take 30 times the memory.
	section section
	// item is the object's node, if the section has other objects too.
	item *yaml.Node
	// origin is the file that the renderer named, if any. Trace sets source to the object as that file has it, or to an
	// empty one.
	origin string
	source *Object
}

func (o *Object) node() *yaml.Node {
	if o.item != nil {
		return o.item
	}
	nodes, _ := o.section.nodes() // The section was parsed once when it was read.
	return cmp.Or(append(nodes, &yaml.Node{})...)
}

// Fields gives the object as its file has it, without defaults, even if it has a Fault. Each call decodes it anew.
func (o *Object) Fields() map[string]any {
	fields, _ := fieldsOf(o.node()) // The node was decoded once when it was read.
	return fields
}

// FieldError is something wrong with an object.
type FieldError struct {
	// Field is a path such as spec.users[2], or "".
	Field   string
	Message string
}

func (f *FieldError) Error() string { return strings.TrimPrefix(f.Field+": "+f.Message, ": ") }

// Position is a line of a file. The line is 0 if only the file is known.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Compare orders positions by file, and then by line.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// At gives the line of a field, or else that of the nearest field around it. The field may be followed by a colon and
// a message.
func (o *Object) At(field string) Position {
	field, _, _ = strings.Cut(field, ":")
	node := cmp.Or(o.source, o).node()
	line := node.Line
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if key, value := child(node, step); value != nil {
			node, line = value, key.Line
		} else {
			break
		}
	}
	return Position{o.file, line}
}

// Explain puts the file, the line and the object before an error that starts with a field, and escapes it all.
func (o *Object) Explain(err error) error {
	return errors.New(printable.Line(fmt.Sprintf("%s: %s: %v", o.At(err.Error()), o.Key, err)))
}
