package operator

import (
	"reflect"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shrink makes an object smaller before it is cached. It drops managedFields, which we never read,
// and which the API server keeps when a write has none. Labels and annotations have to stay: a status
// write without them would count as their removal, and server-side apply would lose track of their owner.
func shrink(item any) (any, error) {
	if obj, ok := item.(metav1.Object); ok {
		obj.SetManagedFields(nil)
		shareStrings(reflect.ValueOf(item))
	}
	return item, nil
}

// shareStrings lets equal strings share their memory. Most of those in one switch are also in the next.
func shareStrings(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.CanSet() {
			value.SetString(unique.Make(value.String()).Value())
		}
	case reflect.Pointer:
		shareStrings(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() { //nolint:modernize // Fields would also describe each field, for every cached object.
			if value.Field(i).CanSet() {
				shareStrings(value.Field(i))
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			shareStrings(value.Index(i))
		}
	default:
	}
}

// listInPages keeps a list of ten thousand objects from arriving as one reply. An informer asks for pages, but also
// for the version "0", for which the API server ignores that.
func listInPages(options *metav1.ListOptions) {
	if options.Limit > 0 && options.ResourceVersion == "0" {
		options.ResourceVersion = ""
	}
}
