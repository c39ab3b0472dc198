package operator

import (
	"reflect"
	"strings"
	"testing"
	"unique"
	"unsafe"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestShrinkingKeepsAllButManagedFieldsAndSharesStrings(t *testing.T) {
	newSwitch := func() *v1alpha1.TerdutDeadmanSwitch {
		obj := &v1alpha1.TerdutDeadmanSwitch{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"a": "b"}, CreationTimestamp: metav1.Unix(1, 0)}}
		obj.Status.Remote = &v1alpha1.Remote{Server: strings.Repeat("s", 40)}
		return obj
	}
	one, two := newSwitch(), newSwitch()
	one.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl"}}
	pinned := unique.Make(one.Status.Remote.Server) // Otherwise a collection between the two calls could drop the shared copy.
	for _, obj := range []*v1alpha1.TerdutDeadmanSwitch{one, two} {
		if _, err := shrink(obj); err != nil || !reflect.DeepEqual(obj, newSwitch()) {
			t.Fatalf("got %+v, %v", obj, err)
		}
		if unsafe.StringData(obj.Status.Remote.Server) != unsafe.StringData(pinned.Value()) {
			t.Error("the object has a copy of its own")
		}
	}
}
