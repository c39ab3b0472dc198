package plan

import (
	"cmp"
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// This file reads objects of any kind. It goes by the names that all kinds give their fields, so a new kind needs no
// line here.

const (
	kindSource    = "TerdutAlertSource"
	defaultServer = "default"
)

// fields is a mapping of a manifest, as JSON decodes it.
type fields = map[string]any

// fieldOf gives a field of an object's Go type, such as Spec.TeamRef. It follows a pointer. It gives false if the
// pointer is nil, or if the kind has no such field.
func fieldOf[T any](obj metav1.Object, part, name string) (value T, isSet bool) {
	if obj == nil {
		return value, false
	}
	field := reflect.Indirect(reflect.ValueOf(obj).Elem().FieldByName(part).FieldByName(name))
	if !field.IsValid() {
		return value, false
	}
	return reflect.TypeAssert[T](field)
}

// teamOf gives the TerdutTeam that an object refers to, if it refers to one.
func teamOf(obj metav1.Object) (team manifest.Key, ok bool) {
	ref, _ := fieldOf[v1alpha1.TeamReference](obj, "Spec", "TeamRef")
	if ref.Name == "" {
		return team, false
	}
	return manifest.Key{Kind: refs.KindTeam, Namespace: cmp.Or(ref.Namespace, obj.GetNamespace()), Name: ref.Name}, true
}

// serverOf gives the TerdutServer that an object refers to itself, or "".
func serverOf(obj metav1.Object) string {
	ref, isSet := fieldOf[v1alpha1.ServerReference](obj, "Spec", "ServerRef")
	if !isSet {
		return ""
	}
	return cmp.Or(ref.Name, defaultServer) // An object with a fault has no defaults.
}

// specOf gives an object's spec, or nil for no object.
func specOf(obj manifest.Typed) fields {
	if obj == nil {
		return nil
	}
	all, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // Every one of our types converts.
	spec, _ := all["spec"].(fields)
	return spec
}

// writtenSpec gives a spec as its file has it: without the defaults, and with whatever is at fault.
func writtenSpec(obj *manifest.Object) fields {
	spec, _ := obj.Fields()["spec"].(fields)
	return spec
}

// sameSpec says whether an edit leaves an object's spec alone.
func sameSpec(old, edited *manifest.Object) bool {
	if old.Typed == nil || edited.Typed == nil {
		return old.Typed == edited.Typed && reflect.DeepEqual(old.Fields()["spec"], edited.Fields()["spec"])
	}
	spec := func(obj manifest.Typed) any { return reflect.ValueOf(obj).Elem().FieldByName("Spec").Interface() }
	return reflect.DeepEqual(spec(old.Typed), spec(edited.Typed))
}

// salvage gives an object or, if it has a fault, as much of it as can be decoded.
func salvage(obj *manifest.Object) manifest.Typed {
	if obj.Typed != nil {
		return obj.Typed
	}
	return decodeLeniently(obj)
}

// decodeLeniently leaves out an object's defaults and unknown fields. It gives nil if the kind is unknown.
func decodeLeniently(obj *manifest.Object) manifest.Typed {
	empty, _ := scheme.Scheme.New(v1alpha1.SchemeGroupVersion.WithKind(obj.Kind))
	typed, known := empty.(manifest.Typed)
	if !known || !reflect.ValueOf(typed).Elem().FieldByName("Spec").IsValid() {
		return nil
	}
	// The decoder skips a value of the wrong type, and goes on with the next.
	all := obj.Fields()
	encoded, _ := json.Marshal(fields{"spec": all["spec"], "status": all["status"]}) //nolint:errchkjson // It came from JSON.
	_ = json.Unmarshal(encoded, typed)
	typed.SetNamespace(obj.Namespace)
	typed.SetName(obj.Name)
	if server, isServer := typed.(*v1alpha1.TerdutServer); isServer {
		server.Spec.ControllerName = refs.ControllerName(server)
	}
	return typed
}

func teamKey(obj *v1alpha1.TerdutTeam) manifest.Key {
	return manifest.Key{Kind: refs.KindTeam, Namespace: obj.Namespace, Name: obj.Name}
}
