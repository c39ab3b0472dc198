package plan

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// version is the old files or the new ones, and what a cluster holds once they have been applied.
type version struct {
	files *manifest.Set
	// written has our objects as the files give them. One with a fault is there as far as it can be decoded.
	written map[manifest.Key]manifest.Typed
	// objects has what the cluster holds: the written objects that the API server takes, and the assumed ones.
	objects map[manifest.Key]manifest.Typed
	// refused has the objects that the API server would not take.
	refused map[*manifest.Object]*manifest.FieldError
	// ids has the id of each object, once the version has been simulated.
	ids map[manifest.Key]string
}

// versionOf applies some files on top of an earlier version. An object whose edit is refused stays as it was.
func versionOf(files *manifest.Set, earlier version) version {
	v := version{
		files: files, written: map[manifest.Key]manifest.Typed{}, objects: map[manifest.Key]manifest.Typed{},
		refused: map[*manifest.Object]*manifest.FieldError{},
	}
	for obj := range ours(files) {
		stored, written := earlier.objects[obj.Key], salvage(obj)
		if written != nil && v.written[obj.Key] == nil {
			v.written[obj.Key] = written
		}
		fault := obj.Fault
		if hasVariableEndpoint(obj) {
			fault = nil
		}
		if fault == nil {
			fault = manifest.RefusedEdit(stored, written)
		}
		if fault == nil {
			v.objects[obj.Key] = written
			continue
		}
		v.refused[obj] = fault
		if stored != nil && v.objects[obj.Key] == nil {
			v.objects[obj.Key] = stored
		}
	}
	return v
}

// ours gives the objects of our kinds that someone wrote. kubectl's output also has the switches that sources generate.
// Those are left out, since the sources generate them again.
func ours(files *manifest.Set) iter.Seq[*manifest.Object] {
	return func(yield func(*manifest.Object) bool) {
		for _, obj := range files.Objects {
			isGenerated := obj.Typed != nil && child.IsGenerated(obj.Typed)
			if obj.Kind != manifest.KindNamespace && !isGenerated && !yield(obj) {
				return
			}
		}
	}
}

func compareKeys(a, b manifest.Key) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// each gives the objects of one kind that the cluster holds: version by version, and in the order of their keys.
func each[T manifest.Typed](versions ...version) iter.Seq2[manifest.Key, T] {
	return func(yield func(manifest.Key, T) bool) {
		for _, v := range versions {
			ofKind := map[manifest.Key]T{}
			for key, obj := range v.objects {
				if typed, ok := obj.(T); ok {
					ofKind[key] = typed
				}
			}
			for _, key := range sortedKeys(ofKind) {
				if !yield(key, ofKind[key]) {
					return
				}
			}
		}
	}
}

// at gives the position of an object's field in the new files. For an object that was removed, it is in the old files.
func (p *planner) at(key manifest.Key, field string) manifest.Position {
	if obj := cmp.Or(p.is.files.Get(key), p.was.files.Get(key)); obj != nil {
		return obj.At(field)
	}
	return manifest.Position{}
}

func sortedKeys[V any](objects map[manifest.Key]V) []manifest.Key {
	return slices.SortedFunc(maps.Keys(objects), compareKeys)
}

// unsuspended gives a version's objects with spec.suspend taken off.
func (v version) unsuspended() map[manifest.Key]manifest.Typed {
	objects := maps.Clone(v.objects)
	for key, obj := range objects {
		if suspend, _ := fieldOf[bool](obj, "Spec", "Suspend"); suspend {
			objects[key] = obj.DeepCopyObject().(manifest.Typed)
			reflect.ValueOf(objects[key]).Elem().FieldByName("Spec").FieldByName("Suspend").SetBool(false)
		}
	}
	return objects
}
