package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SchemeGroupVersion is the group and version of every kind in this package.
var SchemeGroupVersion = schema.GroupVersion{Group: "terdut.ryuvia.com", Version: "v1alpha1"}

// Resource qualifies a resource name, such as "terdutteams", with the group.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}

// AddToScheme registers every kind in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	for _, kind := range Kinds {
		scheme.AddKnownTypes(SchemeGroupVersion, kind.object, kind.list)
	}
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
