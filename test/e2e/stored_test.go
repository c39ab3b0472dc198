package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Renaming or dropping a field of the status would make an upgraded operator forget what it owns.
func TestObjectsStoredByThisVersionReadBackWhole(t *testing.T) {
	w := newWorld(t, withoutOperator, unconnected)
	strict := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	for _, document := range storedDocuments(t) {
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
	}
}

// A field that no stored object has could be renamed without failing the test above.
func TestEveryFieldIsInAStoredObject(t *testing.T) {
	stored := map[string]bool{}
	for _, document := range storedDocuments(t) {
		var object struct {
			Kind         string
			Spec, Status json.RawMessage
		}
		must(t, yaml.Unmarshal([]byte(document), &object))
		notePaths(stored, object.Kind+".spec", object.Spec)
		notePaths(stored, object.Kind+".status", object.Status)
	}
	for _, crd := range terdutCRDs(t) {
		for _, part := range []string{"spec", "status"} {
			field := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[part]
			walkSchema(&field, crd.Spec.Names.Kind+"."+part, func(path string, _ *apiextensionsv1.JSONSchemaProps) {
				if !stored[acrossKinds(path)] {
					t.Errorf("no object in %s has %s", storedFile, path)
				}
			})
		}
	}
}

const storedFile = "testdata/stored-v1alpha1.yaml"

func storedDocuments(t *testing.T) []string {
	t.Helper()
	file, err := os.ReadFile(storedFile)
	must(t, err)
	return strings.Split(string(file), "\n---\n")
}

// notePaths spells paths as walkSchema does.
func notePaths(paths map[string]bool, path string, value json.RawMessage) {
	paths[acrossKinds(path)] = true
	var items []json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		for _, item := range items {
			notePaths(paths, path+"[]", item)
		}
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) == nil {
		for name, field := range fields {
			notePaths(paths, path+"."+name, field)
			paths[path+"{}"] = true
		}
	}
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

// acrossKinds drops the kind from a path into a type that the kinds share, since none uses all of it.
func acrossKinds(path string) string {
	_, field, _ := strings.Cut(path, ".")
	for _, shared := range []string{"remote.", "conditions", "unlisted", "duplicates", "goneUsers", "previous", "mismatch"} {
		if strings.HasPrefix(field, "status."+shared) {
			return field
		}
	}
	return path
}
