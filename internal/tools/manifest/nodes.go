package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// nodes parses a section, and gives its documents. Their lines count from the start of the whole text.
func (s section) nodes() ([]*yaml.Node, error) {
	if err := s.checkValues(); err != nil {
		return nil, err
	}
	if isJSON(s.text) {
		return s.renumber(jsonDocuments(s.text)), nil
	}
	var nodes []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(s.text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return s.renumber(nodes), nil
		}
		if err != nil {
			return nil, s.syntaxError(err)
		}
		nodes = append(nodes, document.Content...)
	}
}

func (s section) renumber(nodes []*yaml.Node) []*yaml.Node {
	for _, node := range nodes {
		node.Line += s.linesBefore
		s.renumber(node.Content)
	}
	return nodes
}

var parserError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (s section) syntaxError(err error) error {
	parts := parserError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(cmp.Or(parts[1], "1"))
	message := parts[2]
	if strings.HasPrefix(message, "unknown anchor") { // Only this message of the parser quotes the text.
		message = "an alias in this document has no anchor; a value that starts with * needs quotes"
	}
	return &lineError{s.linesBefore + line, message}
}

// resolved gives the node that an alias stands for, or else the node itself.
func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// child finds a key of a mapping, or an index of a sequence.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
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

// find gives every value at a path of keys. There are several if a key is given twice or comes from a merge too, and
// if the path leads through a sequence.
func find(node *yaml.Node, path ...string) []*yaml.Node {
	node = resolved(node)
	if len(path) == 0 {
		return []*yaml.Node{node}
	}
	var own, merged []*yaml.Node
	for i, inner := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			own = append(own, find(inner, path...)...)
		case i%2 == 1:
		case inner.Value == path[0]:
			own = append(own, find(node.Content[i+1], path[1:]...)...)
		case inner.Value == "<<":
			merged = append(merged, find(node.Content[i+1], path...)...)
		}
	}
	return append(own, merged...)
}

// texts gives the text of every value that find gives.
func texts(node *yaml.Node, path ...string) (values []string) {
	for _, found := range find(node, path...) {
		values = append(values, found.Value)
	}
	return values
}

// text gives the first text at a path of keys, or "".
func text(node *yaml.Node, path ...string) string { return cmp.Or(texts(node, path...)...) }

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
		case len(inner.Value) <= len("yes"):
			if parts := oldBoolean.FindStringSubmatch(inner.Value); parts != nil {
				inner.Tag, inner.Value = "!!bool", fmt.Sprint(parts[1] != "")
			}
		}
	}
}
