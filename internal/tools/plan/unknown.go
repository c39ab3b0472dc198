package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// The simulation shows what becomes of an object only if the object can be applied. If it cannot, the real cluster may
// still hold an earlier version of it, or a rendered one. So such an object is unknown, and not absent.

// obstacle is why the simulation could not apply an object.
type obstacle struct{ field, message string }

// reviewUnknowns finds the possible losses among the objects that are removed or edited.
func (p *planner) reviewUnknowns(before, after snapshot) {
	obstacles := obstaclesIn(p.was, before)
	p.addWhatTerdutLacks(obstacles, before)

	for old := range ours(p.was.files) {
		key, id, edited := old.Key, p.was.ids[old.Key], p.newVersionOf(old)
		was, wasUnknown := obstacles[key]
		if edited == nil {
			if wasUnknown && p.is.objects[key] == nil {
				p.find(PossibleLoss, id, fmt.Sprintf("%s is removed, and %s", key, was.explain(old)))
			}
			continue
		}
		id = withReason(id, "edit")
		if mark := newMark(old, edited); mark != "" {
			p.find(PossibleLoss, id,
				fmt.Sprintf("%s gets the annotation %s, so the GitOps tool may delete it", key, mark))
		}
		if sameSpec(old, edited) {
			continue
		}

		isUnknown := p.is.refused[edited] != nil || !isReady(after.objects[key])
		risky := riskyEdit(old, edited, was.field)
		switch {
		case wasUnknown && isUnknown:
			p.find(PossibleLoss, id, fmt.Sprintf("%s is edited, and %s", key, was.explain(old)))
		case wasUnknown && risky != "":
			p.find(PossibleLoss, id, fmt.Sprintf("%s is edited in %s, and %s", key, risky, was.explain(old)))
		case wasUnknown:
			p.warn(key, was.field, "it becomes Ready, but %s", was.explain(old))
		case isUnknown && risky != "":
			p.find(PossibleLoss, id,
				fmt.Sprintf("%s is edited in %s; once it is Ready, that deletes what it has in Terdut now", key, risky))
		}
	}
}

// newVersionOf gives what the edit makes of an object, or nil. If the old version gives an object several times, the
// copies are paired in their order. A copy that is left over is paired with the last one.
func (p *planner) newVersionOf(old *manifest.Object) *manifest.Object {
	copies := p.is.files.Copies(old.Key)
	if len(copies) == 0 {
		return nil
	}
	return copies[min(slices.Index(p.was.files.Copies(old.Key), old), len(copies)-1)]
}

// notApplied has the annotations that take an object out of what Helm, Argo CD or kustomize keeps applied.
var notApplied = []string{"helm.sh/hook", "argocd.argoproj.io/hook", "config.kubernetes.io/local-config"}

// newMark gives an annotation of notApplied that the edit adds, or "".
func newMark(old, edited *manifest.Object) string {
	if edited.Typed == nil {
		return ""
	}
	for _, mark := range notApplied {
		if edited.Typed.GetAnnotations()[mark] != "" && (old.Typed == nil || old.Typed.GetAnnotations()[mark] == "") {
			return mark
		}
	}
	return ""
}

func (o obstacle) explain(old *manifest.Object) string {
	text := "what its old version has in Terdut is unknown: " + o.message
	if hasVariableAt(old, o.field) {
		text += renderAdvice
	}
	return text
}

// obstaclesIn gives the objects of a version that the API server refuses, or that do not become Ready. Being suspended
// is no obstacle: the operator can read such an object, and deletes nothing for it.
func obstaclesIn(v version, s snapshot) map[manifest.Key]obstacle {
	obstacles := map[manifest.Key]obstacle{}
	for obj := range ours(v.files) {
		if fault := v.refused[obj]; fault != nil {
			obstacles[obj.Key] = obstacle{fault.Field, fault.Error()}
		} else if applied, exists := s.objects[obj.Key]; exists && !isReady(applied) {
			if applied.Ready().Reason != v1alpha1.ReasonSuspended {
				obstacles[obj.Key] = obstacleOf(applied)
			}
		}
	}
	return obstacles
}

// addWhatTerdutLacks adds the old objects whose resources the real Terdut does not show. Such a resource may be there
// under a name that the plan cannot work out, as when the server's clusterName is in no file.
func (p *planner) addWhatTerdutLacks(obstacles map[manifest.Key]obstacle, before snapshot) {
	for id, manager := range before.managers {
		_, isHeld := before.held[id]
		if id.team.store == p.servers.live && id.id != 0 && !isHeld && !manager.Orphans() {
			obstacles[keyOf(manager)] = obstacle{message: fmt.Sprintf("Terdut shows no %s of its name", id.resource)}
		}
	}
}

// riskyEdit gives a field whose edit deletes something, or "" if there is none. A new teamRef does not count if the old
// one is at fault, since that edit only mends the object.
func riskyEdit(old, edited *manifest.Object, atFault string) string {
	was, is := writtenSpec(old), writtenSpec(edited)
	oldTeam, _ := teamOf(salvage(old))
	newTeam, _ := teamOf(salvage(edited))
	switch {
	case oldTeam != newTeam && !strings.HasPrefix(atFault, "spec.teamRef"):
		return "spec.teamRef"
	case was["heartbeat"] != nil && is["heartbeat"] == nil:
		return "spec.heartbeat"
	case was["route"] != nil && is["route"] == nil:
		return "spec.route"
	case was["existingURLSecretRef"] == nil && is["existingURLSecretRef"] != nil:
		return "spec.existingURLSecretRef"
	default:
		return ""
	}
}
