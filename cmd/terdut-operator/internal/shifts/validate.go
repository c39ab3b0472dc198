package shifts

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// The limits of the schema. A test holds them to the generated CRD.
const (
	maxName   = 512
	maxUsers  = 100
	maxLayers = 50
	maxSpans  = 200 // of absences, and of overrides
)

// validate refuses what the API server or the operator would.
func validate(obj v1alpha1.TerdutSchedule) error {
	var faults field.ErrorList
	require := func(holds bool, path *field.Path, rule string) {
		if !holds {
			faults = append(faults, field.Invalid(path, field.OmitValueType{}, rule))
		}
	}
	limit := func(path *field.Path, length, most int) {
		require(length <= most, path, fmt.Sprintf("must have at most %d items", most))
	}
	name := func(path *field.Path, username v1alpha1.Name) {
		require(username.String() != "" && utf8.RuneCountInString(string(username)) <= maxName, path, fmt.Sprintf("must be a name of 1 to %d characters", maxName))
	}
	users := func(path *field.Path, usernames []v1alpha1.Name) {
		limit(path, len(usernames), maxUsers)
		for i, username := range usernames {
			name(path.Index(i), username)
		}
	}

	spec, path := obj.Spec, field.NewPath("spec")
	require(obj.APIVersion == v1alpha1.SchemeGroupVersion.String(), field.NewPath("apiVersion"), "must be "+v1alpha1.SchemeGroupVersion.String())
	require(obj.Name != "", field.NewPath("metadata", "name"), "must be given")
	require((spec.TeamRef == nil) != (spec.ServerRef == nil), path.Child("teamRef"), "give either teamRef or serverRef")
	require(spec.ShiftDays != 0, path.Child("shiftDays"), "must be at least 1")
	require(spec.HorizonDays != 0, path.Child("horizonDays"), "must be at least 1")
	require(slices.Contains([]v1alpha1.SwapPolicy{"", v1alpha1.SwapKeep, v1alpha1.SwapRevert}, spec.SwapPolicy), path.Child("swapPolicy"), "must be Keep or Revert")
	require(slices.Contains([]v1alpha1.DeletionPolicy{"", v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyOrphan}, spec.DeletionPolicy),
		path.Child("deletionPolicy"), "must be Delete or Orphan")
	users(path.Child("users"), spec.Users)
	limit(path.Child("layers"), len(spec.Layers), maxLayers)
	for i, layer := range spec.Layers {
		users(path.Child("layers").Index(i).Child("users"), layer.Users)
		require(layer.Days == nil || len(layer.Days) > 0 && len(layer.Days) <= 7, path.Child("layers").Index(i).Child("days"), "must name 1 to 7 days")
	}
	limit(path.Child("away"), len(spec.Away), maxSpans)
	for i, absence := range spec.Away {
		name(path.Child("away").Index(i).Child("username"), absence.Username)
	}
	limit(path.Child("overrides"), len(spec.Overrides), maxSpans)
	for i, override := range spec.Overrides {
		name(path.Child("overrides").Index(i).Child("username"), override.Username)
	}
	if len(faults) > 0 {
		return faults[0]
	}
	_, err := schedule.Preview(spec, nil, time.Now())
	return err
}
