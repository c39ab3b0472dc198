package export

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/printable"
)

type document[Spec any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`
}

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// manifest writes one YAML document. It goes through JSON, because the API types have only JSON tags, and then through
// YAML nodes, which keep the fields in the order of their type.
//
// The YAML library refuses to read some invisible characters, and writes others unescaped. Those occur only inside
// double quotes, where printable's escapes are valid YAML.
func manifest[Spec any](kind, namespace, name string, spec Spec) string {
	asJSON, err := json.Marshal(document[Spec]{v1alpha1.SchemeGroupVersion.String(), kind, metadata{name, namespace}, spec})
	must(err)
	var root yaml.Node
	must(yaml.Unmarshal([]byte(printable.Line(string(asJSON))), &root))
	setBlockStyle(&root)

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	must(encoder.Encode(&root))
	return "---\n" + printable.Lines(text.String())
}

// must is for steps that cannot fail, since a spec holds only strings, numbers and booleans.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

var (
	plainText = regexp.MustCompile(`^([A-Za-z][-\w./=,@]*( [-\w./=,@]+)*|([0-9]+[dhms])+)$`)
	keyword   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// setBlockStyle removes JSON's braces and brackets. A string loses its quotes only if every version of YAML then still
// reads it as that string.
func setBlockStyle(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode || plainText.MatchString(node.Value) && !keyword.MatchString(node.Value) {
		node.Style = 0
	}
	for _, child := range node.Content {
		setBlockStyle(child)
	}
}
