package manifest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// RefusedEdit says why the API server would refuse to replace a stored object by its edited version, or gives nil. The
// stored object is taken to be applied in Terdut. Either object may be nil.
func RefusedEdit(stored, edited Typed) *FieldError {
	if stored == nil || edited == nil {
		return nil
	}
	name := changedImmutableField(stored, edited)
	if name == "" {
		return nil
	}
	return &FieldError{"spec." + name, immutableMessage(reflect.TypeOf(edited).Elem().Name(), name)}
}

// changedImmutableField is the counterpart of the CEL rules that compare an edit with the stored object.
func changedImmutableField(stored, edited Typed) string {
	switch is := edited.(type) {
	case *v1alpha1.TerdutServer:
		was := stored.(*v1alpha1.TerdutServer).Spec
		return cmp.Or(
			ifChanged("controllerName", was.ControllerName, is.Spec.ControllerName),
			// A clusterName may be added once.
			ifChanged("clusterName", cmp.Or(was.ClusterName, is.Spec.ClusterName), is.Spec.ClusterName),
		)
	case *v1alpha1.TerdutServerBinding:
		return ifMoved(&stored.(*v1alpha1.TerdutServerBinding).Spec.ServerRef, &is.Spec.ServerRef)
	case *v1alpha1.TerdutUser:
		was := stored.(*v1alpha1.TerdutUser).Spec
		return cmp.Or(ifChanged("username", was.Username, is.Spec.Username), ifMoved(&was.ServerRef, &is.Spec.ServerRef))
	case *v1alpha1.TerdutTeam:
		was := stored.(*v1alpha1.TerdutTeam).Spec
		return cmp.Or(ifChanged("teamID", was.TeamID, is.Spec.TeamID), ifMoved(&was.ServerRef, &is.Spec.ServerRef))
	case *v1alpha1.TerdutSchedule:
		return ifMoved(stored.(*v1alpha1.TerdutSchedule).Spec.ServerRef, is.Spec.ServerRef)
	default:
		return ""
	}
}

// ifChanged gives a field's name if its two values differ, and otherwise "".
func ifChanged[T comparable](name string, was, is T) string {
	if was == is {
		return ""
	}
	return name
}

// ifMoved is ifChanged for a serverRef, where a missing name means the server called default.
func ifMoved(was, is *v1alpha1.ServerReference) string {
	serverOf := func(ref *v1alpha1.ServerReference) string {
		if ref == nil {
			return ""
		}
		return cmp.Or(ref.Name, "default")
	}
	return ifChanged("serverRef", serverOf(was), serverOf(is))
}

// immutableMessage finds the message of the rule that makes a field of the spec immutable. That rule is on the field,
// on the spec or on the whole object.
func immutableMessage(kind, name string) string {
	root := schemas()[kind]
	spec := root.Properties["spec"]
	for _, rule := range slices.Concat(spec.Properties[name].Rules, spec.Rules, root.Rules) {
		if strings.HasPrefix(rule.message, name+" is immutable") {
			return rule.message
		}
	}
	return "is immutable"
}
