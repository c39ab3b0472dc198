package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/scheme"
)

func decode(key Key, fields map[string]any) (Typed, *FieldError) {
	var typed Typed = &corev1.Namespace{}
	if key.Kind != KindNamespace {
		empty, err := scheme.Scheme.New(v1alpha1.SchemeGroupVersion.WithKind(key.Kind))
		if err != nil || schemas()[key.Kind] == nil {
			return nil, &FieldError{"kind", fmt.Sprintf("%q is none of the operator's kinds", key.Kind)}
		}
		if fault := schemas()[key.Kind].apply(fields, nil); fault != nil {
			return nil, fault
		}
		typed = empty.(Typed)
	}

	encoded, err := json.Marshal(fields)
	unknown, decodeErr := strictjson.UnmarshalStrict(encoded, typed)
	var mistyped *json.UnmarshalTypeError
	if errors.As(decodeErr, &mistyped) && mistyped.Type.Kind() == reflect.String &&
		slices.Contains([]string{"bool", "number"}, mistyped.Value) {
		return nil, &FieldError{mistyped.Field, "has a " + mistyped.Value + " where text belongs; put it in quotes"}
	}
	// A status may come from a later release.
	unknown = slices.DeleteFunc(unknown, func(err error) bool { return strings.Contains(err.Error(), `"status.`) })
	if err := cmp.Or(err, decodeErr, cmp.Or(unknown...)); err != nil {
		return nil, &FieldError{"metadata", err.Error()} // The schema has checked the rest.
	}
	typed.SetNamespace(key.Namespace)
	if faults := validation.ValidateObjectMetaAccessor(typed, key.Namespace != "", validation.NameIsDNSSubdomain, field.NewPath("metadata")); len(faults) > 0 {
		return nil, &FieldError{faults[0].Field, faults[0].ErrorBody()}
	}
	return typed, nil
}
