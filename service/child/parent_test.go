package child

import (
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func newParent() Parent {
	return Parent{Object: &metav1.ObjectMeta{Namespace: "pay", Name: "prometheus", UID: "uid"}, Kind: "TerdutAlertSource"}
}

func TestMarkingDropsOnlyTheLabelsThatWeSet(t *testing.T) {
	parent, obj := newParent().Role("alerts"), &metav1.ObjectMeta{Labels: map[string]string{"theirs": "a"}, Annotations: map[string]string{"theirs": "b"}}
	parent.ExtraLabels = map[string]string{"dropped": "c", "kept": "d"}
	parent.mark(obj, nil)
	parent.ExtraLabels = map[string]string{"kept": "e", labelParentName: "another"}
	parent.mark(obj, map[string]string{"ours": "f"})

	equal(t, "labels", obj.Labels, map[string]string{
		"theirs": "a", "kept": "e",
		labelManaged: "true", labelParentType: "TerdutAlertSource", labelParentNamespace: "pay", labelParentName: "prometheus", labelRole: "alerts",
	})
	equal(t, "annotations", obj.Annotations, map[string]string{
		"theirs": "b", "ours": "f", annotationParentUID: "uid", annotationLabels: "kept," + labelParentName,
	})
}

func TestMarkingReplacesARestoredOwnerAndKeepsOtherOwners(t *testing.T) {
	parent, other := newParent(), metav1.OwnerReference{Kind: "Application", Name: "prometheus", UID: "other"}
	obj := &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: parent.Kind, Name: "prometheus", UID: "backed-up", Controller: new(true)}, other}}
	parent.mark(obj, nil)
	equal(t, "owners", obj.OwnerReferences, []metav1.OwnerReference{
		other, {APIVersion: "terdut.ryuvia.com/v1alpha1", Kind: parent.Kind, Name: "prometheus", UID: "uid", Controller: new(true)},
	})

	parent.Orphans = true
	parent.mark(obj, nil)
	equal(t, "an orphan's owners", obj.OwnerReferences, []metav1.OwnerReference{other})
}

func TestShortenedNamesStayValidAndDistinct(t *testing.T) {
	const limit = validation.LabelValueMaxLength
	fits := strings.Repeat("a", limit)
	equal(t, "a name that fits", shorten(fits, limit), fits)
	// Children are found by this name, so it must be the same in every release.
	equal(t, "one too long", shorten(fits+"a", limit), fits[:52]+"-ffe054fe7a")

	seen := map[string]bool{}
	for _, name := range []string{fits + "a", fits + "b", fits[:51] + "." + fits} {
		short := shorten(name, limit)
		if len(short) > limit || len(validation.IsDNS1123Subdomain(short)) > 0 || seen[short] {
			t.Errorf("%q became %q", name, short)
		}
		seen[short] = true
	}
}
