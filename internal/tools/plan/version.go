package plan

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// version is what a cluster holds once some files have been applied to it.
type version struct {
	files   *manifest.Set
	objects map[manifest.Key]manifest.Typed
	// refused has the objects that the API server would not take.
	refused map[*manifest.Object]*manifest.FieldError
}

// versionOf leaves an object as it was in the earlier version if its edit is refused.
func versionOf(files *manifest.Set, earlier version) version {
	v := version{files: files, objects: map[manifest.Key]manifest.Typed{}, refused: map[*manifest.Object]*manifest.FieldError{}}
	for _, obj := range files.Objects {
		stored := earlier.objects[obj.Key]
		fault := cmp.Or(obj.Fault, immutable(stored, obj.Typed))
		switch {
		case fault != nil:
			v.refused[obj] = fault
			if stored != nil && v.objects[obj.Key] == nil {
				v.objects[obj.Key] = stored
			}
		case !child.IsGenerated(obj.Typed): // kubectl's output has a source's switch, which the source makes again.
			v.objects[obj.Key] = obj.Typed
		}
	}
	return v
}

// immutable stands in for the CEL rules that compare an edit with the stored object, since no service repeats them.
func immutable(stored, edited manifest.Typed) *manifest.FieldError {
	if stored == nil || edited == nil {
		return nil
	}
	field := ""
	refuseIf := func(changed bool, name string) {
		if changed {
			field = name
		}
	}
	refuseIf(serverOf(stored) != serverOf(edited), "serverRef")
	switch is := edited.(type) {
	case *v1alpha1.TerdutUser:
		refuseIf(is.Spec.Username != stored.(*v1alpha1.TerdutUser).Spec.Username, "username")
	case *v1alpha1.TerdutTeam:
		refuseIf(is.Spec.TeamID != stored.(*v1alpha1.TerdutTeam).Spec.TeamID, "teamID")
	case *v1alpha1.TerdutServer:
		was := stored.(*v1alpha1.TerdutServer).Spec
		refuseIf(was.ClusterName != "" && is.Spec.ClusterName != was.ClusterName, "clusterName")
		refuseIf(is.Spec.ControllerName != was.ControllerName, "controllerName")
	}
	if field == "" {
		return nil
	}
	return &manifest.FieldError{Field: "spec." + field, Message: "is immutable; create a new object instead"}
}

// serverOf gives the server that an object names itself, or "".
func serverOf(obj manifest.Typed) string {
	switch obj := obj.(type) {
	case *v1alpha1.TerdutUser:
		return obj.Spec.ServerRef.Name
	case *v1alpha1.TerdutTeam:
		return obj.Spec.ServerRef.Name
	case *v1alpha1.TerdutServerBinding:
		return obj.Spec.ServerRef.Name
	case *v1alpha1.TerdutSchedule:
		return cmp.Or(obj.Spec.ServerRef, &v1alpha1.ServerReference{}).Name
	default:
		return ""
	}
}

func compareKeys(a, b manifest.Key) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// each gives the objects of one kind in each version in turn, in the order of their keys.
func each[T manifest.Typed](versions ...version) iter.Seq2[manifest.Key, T] {
	return func(yield func(manifest.Key, T) bool) {
		for _, v := range versions {
			ofKind := map[manifest.Key]T{}
			for key, obj := range v.objects {
				if typed, ok := obj.(T); ok {
					ofKind[key] = typed
				}
			}
			for _, key := range slices.SortedFunc(maps.Keys(ofKind), compareKeys) {
				if !yield(key, ofKind[key]) {
					return
				}
			}
		}
	}
}

func has[T manifest.Typed](v version) bool {
	for range each[T](v) {
		return true
	}
	return false
}

// at gives the place of an object's field in the new files or, if it has left them, in the old ones.
func (p *planner) at(key manifest.Key, field string) manifest.Position {
	if obj := cmp.Or(p.is.files.Get(key), p.was.files.Get(key)); obj != nil {
		return obj.At(field)
	}
	return manifest.Position{}
}
