package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The kinds of Kubernetes's own that are read.
const (
	KindNamespace = "Namespace"
	KindSecret    = "Secret"
)

var clusterScoped = []string{KindNamespace, "TerdutServer", "TerdutUser"}

// File is what one file, or one command's output, holds for the operator.
type File struct {
	// Objects has the operator's kinds and the Namespaces.
	Objects []*Object
	// Secrets has the names of the keys of each Secret.
	Secrets map[Key][]string
	// DefinedKinds has each of the operator's kinds whose CRD is in the file.
	DefinedKinds []string
	// Indirect has the other documents that may decide which of the operator's objects are applied.
	Indirect []*Indirect
}

// parser fills a File.
type parser struct {
	File
	name, namespace string
	// section is the one that is being read.
	section section
	// expanded is the size of the documents so far, with their aliases replaced.
	expanded int
}

var otherKindOfInterest = regexp.MustCompile(
	`kind["']?\s*:\s*["']?(Namespace|Secret|Kustomization|HelmRelease|Application|ApplicationSet)\b`)

// maxForeign is the size of the largest document that is parsed although it does not mention the operator.
const maxForeign = 1 << 20

// Parse reads a text that ReadText gave. An object without a namespace gets the one given. An error means that kubectl
// could not read the text either, or that a limit is passed. A text that does not mention the operator gives no error.
func Parse(name, text, namespace string) (*File, error) {
	p := &parser{File: File{Secrets: map[Key][]string{}}, name: name, namespace: namespace}
	isOurs := Mentions(text)
	for _, p.section = range sections(text) {
		if len(p.section.text) > maxForeign && !Mentions(p.section.text) {
			continue
		}
		if !isOurs && !otherKindOfInterest.MatchString(p.section.text) {
			continue
		}
		if err := p.readSection(); err != nil && isOurs {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
	}
	return &p.File, nil
}

func (p *parser) readSection() error {
	nodes, err := p.section.nodes()
	if err != nil {
		return err
	}
	limit := min(p.expanded+maxGrowth*len(p.section.text), maxExpanded)
	for _, node := range nodes {
		if err := checkAliases(node, map[*yaml.Node]bool{}); err != nil {
			return err
		}
		p.expanded += expandedSize(node, limit-p.expanded)
		if p.expanded > limit {
			const message = "its aliases make the document over %d times as large, or the file larger than %d MiB"
			return &lineError{node.Line, fmt.Sprintf(message, maxGrowth, maxExpanded>>20)}
		}
		if err := p.document(node, len(nodes) == 1); err != nil {
			return err
		}
	}
	return nil
}

// document reads a document, or an item of a list. It is alone if its section has nothing else.
func (p *parser) document(node *yaml.Node, alone bool) error {
	node = resolved(node)
	_, items := child(node, "items")
	_, spec := child(node, "spec")
	_, sops := child(node, "sops")
	switch {
	case node.Kind != yaml.MappingNode:
		p.noteIfNested(node)
	case items != nil && items.Kind == yaml.SequenceNode && spec == nil:
		for _, item := range items.Content {
			if err := p.document(item, false); err != nil {
				return err
			}
		}
	case isOurs(node) && sops != nil:
		p.indirect(node, "an object that SOPS has encrypted")
	case isOurs(node), kindOf(node) == KindNamespace:
		return p.object(node, alone)
	case kindOf(node) == KindSecret:
		p.secret(node)
	case kindOf(node) == "CustomResourceDefinition" && text(node, "spec", "group") == v1alpha1.SchemeGroupVersion.Group:
		p.DefinedKinds = append(p.DefinedKinds, text(node, "spec", "names", "kind"))
	default:
		p.noteIfNested(node)
		p.noteIfDeployer(node)
	}
	return nil
}

// isOurs is generous, so that a typo in the kind or in the apiVersion, or a forgotten ---, is refused, and not skipped.
func isOurs(node *yaml.Node) bool {
	return slices.ContainsFunc(slices.Concat(texts(node, "apiVersion"), texts(node, "kind")), func(text string) bool {
		return strings.HasPrefix(strings.ToLower(text), "terdut")
	})
}

func kindOf(node *yaml.Node) string { return text(node, "kind") }

func (p *parser) object(node *yaml.Node, alone bool) error {
	if err := checkKeys(node); err != nil {
		return err
	}
	obj := &Object{Key: Key{Kind: kindOf(node)}, origin: p.originOf(node), file: p.name, section: p.section}
	if !alone {
		obj.item = node
	}
	fields, err := fieldsOf(node)
	if err != nil {
		return err
	}
	metadata, _ := fields["metadata"].(map[string]any)
	obj.Name, _ = metadata["name"].(string)
	if !slices.Contains(clusterScoped, obj.Kind) {
		namespace, _ := metadata["namespace"].(string)
		obj.Namespace = cmp.Or(namespace, p.namespace)
		obj.NamespaceAssumed = namespace == ""
	}
	obj.EmptyKeys = emptyKeysOfSpec(fields)
	obj.Typed, obj.Fault = decode(obj.Key, fields)
	p.Objects = append(p.Objects, obj)
	return nil
}

func fieldsOf(node *yaml.Node) (map[string]any, error) {
	retag(node)
	dropOrigin(node)
	var fields map[string]any
	if node.Decode(&fields) != nil { // The decoder's own message would show the value.
		const message = "this object has a value that does not fit its !!tag, a wrong << merge, or too many aliases"
		return nil, &lineError{node.Line, message}
	}
	return fields, nil
}

// secret keeps the names of a Secret's keys, which SOPS leaves readable too.
func (p *parser) secret(node *yaml.Node) {
	key := Key{KindSecret, cmp.Or(text(node, "metadata", "namespace"), p.namespace), text(node, "metadata", "name")}
	names := p.Secrets[key]
	for _, data := range slices.Concat(find(node, "data"), find(node, "stringData")) {
		_, merge := child(data, "<<")
		if merge != nil || data.Kind != yaml.MappingNode && data.ShortTag() != "!!null" {
			return // Its keys are unknown, like those of a Secret that is not in the files.
		}
		for pair := range slices.Chunk(data.Content, 2) {
			names = append(names, pair[0].Value)
		}
	}
	p.Secrets[key] = names
}
