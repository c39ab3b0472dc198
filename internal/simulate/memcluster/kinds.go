package memcluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// The kinds that hold other objects.
const (
	Namespace = "Namespace"
	CRD       = "CustomResourceDefinition"
)

type kind struct {
	name       string
	resource   schema.GroupVersionResource
	namespaced bool
}

var (
	core       = schema.GroupVersion{Version: "v1"}
	extensions = schema.GroupVersion{Group: "apiextensions.k8s.io", Version: "v1"}

	kinds = append([]kind{
		{Namespace, core.WithResource("namespaces"), false},
		{CRD, extensions.WithResource("customresourcedefinitions"), false},
		{"Secret", core.WithResource("secrets"), true},
		{"AlertmanagerConfig", monitoring("v1alpha1").WithResource("alertmanagerconfigs"), true},
		{"PrometheusRule", monitoring("v1").WithResource("prometheusrules"), true},
	}, operatorKinds()...)
)

func monitoring(version string) schema.GroupVersion {
	return schema.GroupVersion{Group: "monitoring.coreos.com", Version: version}
}

func operatorKinds() (kinds []kind) {
	for _, k := range v1alpha1.Kinds {
		kinds = append(kinds, kind{k.Name, v1alpha1.SchemeGroupVersion.WithResource(k.Plural), k.Namespaced})
	}
	return kinds
}

func findKind(matches func(kind) bool) *kind {
	if i := slices.IndexFunc(kinds, matches); i >= 0 {
		return &kinds[i]
	}
	return nil
}

func kindNamed(name string) *kind { return findKind(func(k kind) bool { return k.name == name }) }

func (k kind) isCustom() bool { return k.resource.Group != "" && k.name != CRD }

func (k kind) crd() Key { return Key{Kind: CRD, Name: k.resource.GroupResource().String()} }

func (k kind) apiVersion() string { return k.resource.GroupVersion().String() }

func (k Key) resource() schema.GroupResource { return kindNamed(k.Kind).resource.GroupResource() }

// containers gives the namespace and the CRD that an object cannot be without.
func (k Key) containers() (keys []Key) {
	if k.Namespace != "" {
		keys = append(keys, Key{Kind: Namespace, Name: k.Namespace})
	}
	if of := kindNamed(k.Kind); of.isCustom() {
		keys = append(keys, of.crd())
	}
	return keys
}

func (k Key) isContainer() bool { return k.Kind == Namespace || k.Kind == CRD }
