package operator

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// dropManagedFields makes an object smaller before it is cached. We never read managedFields, and the API server keeps
// them when a write has none.
func dropManagedFields(item any) (any, error) {
	if obj, ok := item.(metav1.Object); ok {
		obj.SetManagedFields(nil)
	}
	return item, nil
}

// listInPages keeps a list of ten thousand objects from arriving as one reply. An informer asks for pages, but also
// for the version "0", for which the API server ignores that.
func listInPages(options *metav1.ListOptions) {
	if options.Limit > 0 && options.ResourceVersion == "0" {
		options.ResourceVersion = ""
	}
}
