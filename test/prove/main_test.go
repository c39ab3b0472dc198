package prove

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // A run's heap is so small that it would be collected several times.
	klog.SetLogger(logr.Discard())
	utilruntime.ErrorHandlers = nil // One of them sleeps, by a clock that all tests share.
	files, _ := filepath.Glob("../../manifests/crds/terdut*.yaml")
	for _, file := range files {
		crd := parse(string(must(os.ReadFile(file))))
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
		schemas[kind], _, _ = unstructured.NestedMap(versions[0].(map[string]any), "schema", "openAPIV3Schema")
	}
	m.Run()
}

// schemas has the generated schema of each of the operator's kinds.
var schemas = map[string]map[string]any{}

func setDefaults(obj *memcluster.Object) { fillIn(obj.Object, schemas[obj.GetKind()]) }

func fillIn(value any, schema map[string]any) {
	switch value := value.(type) {
	case []any:
		items, _ := schema["items"].(map[string]any)
		for _, item := range value {
			fillIn(item, items)
		}
	case map[string]any:
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			property := property.(map[string]any)
			if value[name] == nil && property["default"] != nil {
				value[name] = runtime.DeepCopyJSONValue(property["default"])
			}
			fillIn(value[name], property)
		}
	}
}

// must is for what only a mistake in the tests themselves can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(manifest string) *memcluster.Object {
	obj := &memcluster.Object{}
	return must(obj, yaml.Unmarshal([]byte(manifest), obj))
}

// object makes one of the operator's kinds. The spec is the inside of a YAML mapping, on one line.
func object(kind, namespace, name, spec string) *memcluster.Object {
	return parse(fmt.Sprintf("{apiVersion: terdut.ryuvia.com/v1alpha1, kind: %s, metadata: {namespace: %q, name: %q}, spec: {%s}}", kind, namespace, name, spec))
}
