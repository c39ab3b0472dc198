package chaos

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Twins are two objects that claim one resource. Every rule and schedule has a slot for a twin. Users, teams and
// switches have pairs of their own, with these names in Terdut.
//
// Limit: an object that is renamed into a Conflict keeps its old resource as it was, so twins keep their names.
const twinUser, twinTeam, twinSwitch = "gus", "amber", "shared"

// claimOf names the resource that a manifest wants.
func claimOf(manifest client.Object) string {
	claim := manifest.GetName()
	switch obj := manifest.(type) {
	case *v1alpha1.TerdutUser:
		claim = username(obj)
	case *v1alpha1.TerdutTeam:
		claim = teamName(obj)
	case *v1alpha1.TerdutDeadmanSwitch:
		claim = obj.Spec.TeamRef.Name + "/" + switchName(obj)
	case *v1alpha1.TerdutEscalationRule:
		claim = obj.Spec.TeamRef.Name
	case *v1alpha1.TerdutSchedule:
		claim = cmp.Or(obj.Spec.TeamRef, &v1alpha1.TeamReference{Name: serverWide}).Name
	}
	return kindOf(manifest) + " " + claim
}

func (w *world) twinOf(manifest client.Object) client.Object {
	for _, other := range manifestsOf[client.Object](w) {
		if other.GetName() != manifest.GetName() && claimOf(other) == claimOf(manifest) {
			return other
		}
	}
	return nil
}

// owns says whether the manifest's spec is the one that must apply. A holder from before the storm must still hold.
// Between two others timing decides, so the model demands only that exactly one does.
func (m *model) owns(manifest client.Object) bool {
	owner := manifest
	if twin := m.twinOf(manifest); twin != nil {
		pair := []client.Object{manifest, twin}
		slices.SortFunc(pair, func(a, b client.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
		i := slices.IndexFunc(pair, func(obj client.Object) bool { return m.holders[obj.GetUID()] })
		if i < 0 {
			i = slices.IndexFunc(pair, func(obj client.Object) bool { return m.reason(obj) != v1alpha1.ReasonConflict })
		}
		owner = pair[max(0, i)]
	}
	return owner == manifest
}

// noteHolders is for a time when all is as the model says.
func (w *world) noteHolders() {
	w.holders = map[types.UID]bool{}
	for _, manifest := range manifestsOf[client.Object](w) {
		switch w.reason(manifest) {
		case v1alpha1.ReasonApplied:
			w.holders[manifest.GetUID()] = true
		case v1alpha1.ReasonConflict:
			w.figures.count("at rest: a twin waited")
		}
	}
}
