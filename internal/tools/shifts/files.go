package shifts

import (
	"cmp"
	"errors"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/load"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/schedule"
	"github.com/terdut-operator/terdut-operator/service/team"
)

// Manifests is schedules by their namespace and name.
type Manifests map[cache.ObjectName]found

type found struct {
	spec v1alpha1.TerdutScheduleSpec
	// team is the name of its team in Terdut, as far as the files tell, or "" for the server-wide schedule.
	team string
}

// FromFiles reports on the schedules of the new version, and on what has changed if there is an old one.
func FromFiles(versions *load.Versions, options Options) (Report, error) {
	edited, err := Schedules(versions.New)
	var old Manifests
	switch {
	case err != nil:
	case errors.Is(versions.OldErr, load.ErrEmpty): // `git show` prints nothing for a file that is new.
		old = Manifests{}
	case versions.OldErr != nil:
		err = versions.OldErr
	case versions.Old != nil:
		old, err = Schedules(versions.Old)
	}
	if err != nil {
		return Report{}, err
	}
	return FromManifests(edited, old, options)
}

// Schedules picks the schedules out of some files, and refuses one that the API server or the operator would.
func Schedules(files *manifest.Set) (Manifests, error) {
	schedules := Manifests{}
	for _, obj := range files.Objects {
		// An object of no known kind may have been meant as a schedule.
		if obj.Fault != nil && (obj.Kind == "TerdutSchedule" || obj.Fault.Field == "kind") {
			return nil, obj.Explain(obj.Fault)
		}
		typed, isSchedule := obj.Typed.(*v1alpha1.TerdutSchedule)
		if !isSchedule {
			continue
		}
		if (typed.Spec.TeamRef == nil) == (typed.Spec.ServerRef == nil) {
			return nil, obj.Explain(errors.New("spec.teamRef: give either teamRef or serverRef"))
		}
		if _, err := schedule.Preview(typed.Spec, nil, time.Now()); err != nil {
			return nil, obj.Explain(err)
		}
		schedules[cache.MetaObjectToName(typed)] = found{spec: typed.Spec, team: teamOf(typed, files)}
	}
	return schedules, nil
}

func teamOf(obj *v1alpha1.TerdutSchedule, files *manifest.Set) string {
	ref := obj.Spec.TeamRef
	if ref == nil {
		return ""
	}
	key := manifest.Key{Kind: "TerdutTeam", Namespace: cmp.Or(ref.Namespace, obj.Namespace), Name: ref.Name}
	if declared := files.Get(key); declared != nil && declared.Fault == nil {
		return team.Name(declared.Typed.(*v1alpha1.TerdutTeam))
	}
	return ref.Name
}
