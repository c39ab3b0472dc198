package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// isJSON says whether a text is one or more JSON objects. A YAML parser would refuse a second one, and some
// of the escapes.
func isJSON(content string) bool {
	decoder := json.NewDecoder(strings.NewReader(content))
	var value json.RawMessage
	for {
		if err := decoder.Decode(&value); err != nil || value[0] != '{' {
			return errors.Is(err, io.EOF)
		}
	}
}

// jsonDocuments reads a text that isJSON into YAML's nodes, which have lines.
func jsonDocuments(content string) []*yaml.Node {
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.UseNumber()
	line, counted := 1, int64(0)

	var values func() []*yaml.Node
	values = func() (nodes []*yaml.Node) {
		for decoder.More() {
			token, _ := decoder.Token()
			line, counted = line+strings.Count(content[counted:decoder.InputOffset()], "\n"), decoder.InputOffset()
			node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
			switch token := token.(type) {
			case json.Delim:
				node.Kind, node.Content = yaml.SequenceNode, values()
				if token == '{' {
					node.Kind = yaml.MappingNode
				}
			case string:
				node.Tag, node.Style, node.Value = "!!str", yaml.DoubleQuotedStyle, token
			case bool, json.Number:
				node.Value = fmt.Sprint(token)
			}
			nodes = append(nodes, node)
		}
		_, _ = decoder.Token() // The closing bracket, or the end.
		return nodes
	}
	return values()
}
