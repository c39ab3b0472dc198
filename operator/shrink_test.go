package operator

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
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
	shrink := newShrinker()
	for _, obj := range []*v1alpha1.TerdutDeadmanSwitch{one, two} {
		if _, err := shrink(obj); err != nil || !reflect.DeepEqual(obj, newSwitch()) {
			t.Fatalf("got %+v, %v", obj, err)
		}
	}
	if unsafe.StringData(one.Status.Remote.Server) != unsafe.StringData(two.Status.Remote.Server) {
		t.Error("each object has a copy of its own")
	}
}

func TestOnlySoManyStringsAreKeptForSharing(t *testing.T) {
	recent := recentStrings{}
	for i := range 2*maxRecentStrings + 1 {
		recent.share(reflect.ValueOf(&metav1.ObjectMeta{Name: strconv.Itoa(i)}))
	}
	if len(recent) > maxRecentStrings {
		t.Errorf("%d strings are kept", len(recent))
	}
}
