package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Renaming or dropping a field of the status would make an upgraded operator forget what it owns.
func TestObjectsStoredByThisVersionReadBackWhole(t *testing.T) {
	w := newWorld(t, withoutOperator, unconnected)
	file, err := os.ReadFile("testdata/stored-v1alpha1.yaml")
	must(t, err)
	strict := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	kinds := map[string]bool{}
	for document := range strings.SplitSeq(string(file), "\n---\n") {
		decoded, err := runtime.Decode(strict, []byte(document))
		must(t, err)
		object := decoded.DeepCopyObject().(client.Object)
		object.SetNamespace(w.namespace)
		w.create(object)
		w.editStatus(object, func() {
			statusOf(object).Conditions = nil // The default operator may have reported a missing reference.
			must(t, yaml.Unmarshal([]byte(document), object))
		})

		readBack, err := json.Marshal(object)
		must(t, err)
		equal(t, describe(object), specAndStatus(t, readBack), specAndStatus(t, []byte(document)))
		kinds[kindOf(object)] = true
	}
	equal(t, "the number of kinds in the file", len(kinds), len(terdutCRDs(t)))
}

// specAndStatus gives those two parts of a manifest, with their keys sorted.
func specAndStatus(t *testing.T, manifest []byte) string {
	t.Helper()
	var parts struct{ Spec, Status json.RawMessage }
	must(t, yaml.Unmarshal(manifest, &parts))
	text, err := yaml.Marshal(parts)
	must(t, err)
	return string(text)
}
