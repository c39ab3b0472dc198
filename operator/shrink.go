package operator

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// newShrinker gives the transform of one informer, which makes each object smaller before it is cached. It drops
// managedFields, which we never read, and which the API server keeps when a write has none. Labels and annotations have
// to stay: a status write without them would count as their removal, and server-side apply would lose track of their owner.
func newShrinker() cache.TransformFunc {
	recent := recentStrings{}
	return func(item any) (any, error) {
		if obj, ok := item.(metav1.Object); ok {
			obj.SetManagedFields(nil)
			recent.share(reflect.ValueOf(item))
		}
		return item, nil
	}
}

// recentStrings lets equal strings share their memory. Most of those in one switch are also in the next.
type recentStrings map[string]string

const maxRecentStrings = 3000

func (recent recentStrings) share(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if len(recent) == maxRecentStrings {
			clear(recent)
		}
		if equal, seen := recent[value.String()]; seen {
			value.SetString(equal)
		} else {
			recent[value.String()] = value.String()
		}
	case reflect.Pointer:
		recent.share(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() { //nolint:modernize // Fields would also describe each field, for every cached object.
			if value.Field(i).CanSet() {
				recent.share(value.Field(i))
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			recent.share(value.Index(i))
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
