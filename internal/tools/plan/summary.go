package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"
)

// headline has the verdict and the summary. It holds no text from the files, so Markdown needs no code block around it.
func (r *Report) headline() string {
	text := "Passed. " + r.summary() + "\n"
	if r.Blocked() {
		text = "Blocked. " + r.summary() + "\n"
	}
	if r.AssumedNamespace != "" {
		text += fmt.Sprintf("Objects without a namespace are taken to be in namespace %s; -n gives another.\n",
			r.AssumedNamespace)
	}
	return text
}

func (r *Report) summary() string {
	actions, changed, rescheduled := map[Action]int{}, sets.New[Place](), sets.New[Place]()
	for _, c := range r.Changes {
		actions[c.Action]++
		changed.Insert(c.Place)
	}
	for _, edit := range r.Edits {
		changed.Insert(edit.Place)
	}
	for _, day := range r.Days {
		rescheduled.Insert(day.Place)
	}
	for _, note := range r.Notes {
		switch note.Kind {
		case Later:
			rescheduled.Insert(note.Place)
		case Alarm:
			changed.Insert(note.Place)
		case Unmanaged, Fact: // These change nothing.
		}
	}
	changed = changed.Union(rescheduled)

	findings := slices.Concat(r.Blocking, r.Allowed)
	ofKind := func(kind FindingKind) int { return count(findings, func(f Finding) bool { return f.Kind == kind }) }
	isComplete := !r.partial && ofKind(PossibleLoss) == 0

	text := fmt.Sprintf("%d to add, %d to change, %d to delete",
		actions[Create], actions[Update]+len(rescheduled), actions[Delete])
	switch {
	case len(changed) > 0, len(findings) > 0:
	case isComplete:
		text = "No changes"
	default:
		text = "Nothing changes in what could be checked"
	}
	add := func(separator string, n int, one, several string) {
		if n == 1 {
			text += separator + "1 " + one
		} else if n > 1 {
			text += separator + strconv.Itoa(n) + " " + several
		}
	}
	add(", ", actions[Adopt], "to adopt", "to adopt")
	add(", ", actions[Orphan], "to orphan", "to orphan")
	objects := count(r.Edits, func(edit Edit) bool { return edit.Field == wholeSpec })
	add(", ", objects, "object added or removed", "objects added or removed")
	add(", ", len(r.Edits)-objects, "field edited", "fields edited")
	add("; ", ofKind(Loss), "loss", "losses")
	add("; ", ofKind(PossibleLoss), "possible loss", "possible losses")
	add("; ", ofKind(Failure)+ofKind(Refusal), "error", "errors")
	add("; ", len(r.Allowed), "allowed", "allowed")
	add("; ", count(r.Problems, func(p Problem) bool { return p.Level == Warning }), "warning", "warnings")
	if isComplete {
		unchanged := count(slices.Collect(maps.Keys(r.teams)), func(team Place) bool { return !changed.Has(team) })
		add(". ", unchanged, "team unchanged", "teams unchanged")
	}
	return text + "."
}
