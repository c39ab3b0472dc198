package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These limits keep a small file from taking much memory or time.
const (
	// maxValues is the most values in one document. kubectl's list of 10,000 objects has fewer.
	maxValues = 2_000_000
	// maxKeys is the most keys in one mapping. The YAML decoder compares each key with every other.
	maxKeys = 1000
	// maxGrowth is how many times larger its aliases may make a document.
	maxGrowth = 100
	// maxExpanded is the most that one text may hold once its aliases are replaced.
	maxExpanded = 2 * MaxText
	// sizeOfValue is what a value counts for beside its text, since an empty one takes memory too.
	sizeOfValue = 16
)

// lineError is something that keeps a document from being read. It never shows a value, which may be a topic.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.message) }

// checkValues estimates the number of values from the punctuation, because the parser cannot be given a limit.
func (s section) checkValues() error {
	values := 0
	for _, mark := range []string{",", ":", "- ", "-\n", "?", "[", "{"} {
		values += strings.Count(s.text, mark)
	}
	if values > maxValues {
		return &lineError{s.linesBefore + 1, fmt.Sprintf("the document has more than %d values; split it", maxValues)}
	}
	return nil
}

// expandedSize gives the size of a node with its aliases replaced. It gives up soon after the size passes the limit.
func expandedSize(node *yaml.Node, limit int) int {
	size := 0
	for pending := []*yaml.Node{node}; len(pending) > 0 && size <= limit; {
		last := len(pending) - 1
		next := resolved(pending[last])
		size += len(next.Value) + sizeOfValue*len(next.Content)
		pending = append(pending[:last], next.Content...)
	}
	return size
}

// checkAliases refuses an alias inside its own anchor. The map open has the anchored nodes that enclose node.
func checkAliases(node *yaml.Node, open map[*yaml.Node]bool) error {
	if open[node.Alias] {
		return &lineError{node.Line, "an alias is inside its own anchor"}
	}
	if node.Anchor != "" {
		open[node] = true
		defer delete(open, node)
	}
	for _, inner := range node.Content {
		if err := checkAliases(inner, open); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses the mappings for which the YAML decoder would be slow, or would show their values in its error.
func checkKeys(node *yaml.Node) error {
	node = resolved(node)
	if node.Kind == yaml.MappingNode {
		if len(node.Content) > 2*maxKeys {
			return &lineError{node.Line, fmt.Sprintf("the mapping has more than %d keys", maxKeys)}
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := resolved(pair[0])
			if key.Kind != yaml.ScalarNode {
				return &lineError{key.Line, "a key is not text; a value that starts with {{ needs quotes"}
			}
			if first, seen := lines[key.Value]; seen {
				return &lineError{key.Line, fmt.Sprintf("mapping key %.60q already defined at line %d", key.Value, first)}
			}
			lines[key.Value] = key.Line
		}
	}
	for _, inner := range node.Content {
		if err := checkKeys(inner); err != nil {
			return err
		}
	}
	return nil
}
