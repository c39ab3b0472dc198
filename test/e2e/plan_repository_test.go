package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// repository has objects as they are written, by their kind and name.
type repository map[string]client.Object

func (r repository) add(objects ...client.Object) {
	for _, object := range objects {
		r[kindOf(object)+"/"+object.GetName()] = object
	}
}

func copyOf(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

// sync applies and then prunes, as Flux does, and waits until all is at rest.
func (w *world) sync(old, edited repository) {
	w.t.Helper()
	var present, gone []client.Object
	spec := func(o client.Object) reflect.Value { return reflect.ValueOf(o).Elem().FieldByName("Spec") }
	for key, written := range edited {
		object := copyOf(written)
		if old[key] == nil {
			w.create(object)
		} else if !reflect.DeepEqual(old[key], written) {
			w.edit(object, func() { spec(object).Set(spec(copyOf(written))) })
		}
		present = append(present, object)
	}
	for key, written := range old {
		if edited[key] == nil {
			gone = append(gone, copyOf(written))
		}
	}
	w.delete(gone...)
	w.awaitGone(gone...)
	w.awaitReady(present...)
	for _, object := range present {
		w.await(object, "to leave its previous team", func() bool { return len(managedStatusOf(object).Previous) == 0 })
	}
	w.terdut.awaitChecks(2)
}

// write puts a repository into a file, and gives the file's path. Each flaw is written into the spec of its object.
func (w *world) write(r repository, flaws map[string]flaw) string {
	w.t.Helper()
	var text []byte
	for key, object := range r {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		must(w.t, err)
		fields["apiVersion"], fields["kind"] = v1alpha1.SchemeGroupVersion.String(), kindOf(object)
		if flaw, isFlawed := flaws[key]; isFlawed {
			must(w.t, unstructured.SetNestedField(fields, flaw.value, "spec", flaw.field))
		}
		document, err := yaml.Marshal(fields)
		must(w.t, err)
		text = fmt.Appendf(text, "---\n%s", document)
	}
	path := filepath.Join(w.t.TempDir(), "on-call.yaml")
	must(w.t, os.WriteFile(path, text, 0o600))
	return path
}

// flaw is a value that a file has for a field of a spec, and that the cluster does not have.
type flaw struct{ field, value string }
