package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/child"
)

// shortTimeout is in seconds. A shorter timeout probably has the wrong unit.
const shortTimeout = 120

// compareResources reports what Terdut gains, loses and changes, and what the files begin or cease to manage.
func (p *planner) compareResources(before, after snapshot) {
	var deletedSwitches, createdSwitches []*Change
	for _, id := range union(before.held, after.held, compareResources) {
		was, existed := before.held[id]
		is, exists := after.held[id]
		oldManager, wasManaged := before.managers[id]
		manager, isManaged := after.managers[id]
		add := func(action Action, h held, detail string) *Change {
			change := &Change{
				Action: action, Resource: id.resource, Place: p.place(id.team, before, after), Name: h.name, Detail: detail,
				held: h, oldManager: oldManager, manager: manager,
			}
			p.report.Changes = append(p.report.Changes, change)
			return change
		}

		switch {
		case !exists && id.resource == Switch:
			deletedSwitches = append(deletedSwitches, add(Delete, was, "nothing watches its heartbeat"))
		case !exists && id.resource == Webhook:
			add(Delete, was, "its URL stops working")
		case !exists:
			add(Delete, was, "")
		case !existed && id.resource == Switch:
			createdSwitches = append(createdSwitches, add(Create, is, describe(is)))
		case !existed:
			add(Create, is, describe(is))
		case after.inherited.Has(id), hasNewParent(oldManager, manager):
			add(Delete, was, "once the new source is Ready")
		case isManaged && !wasManaged:
			add(Adopt, is, "")
		case wasManaged && !isManaged:
			add(Orphan, is, "stays in Terdut, unmanaged")
		}
		pause := p.newPause(oldManager, manager)
		if detail := differences(id.resource, was, is); existed && exists && detail != "" {
			add(Update, is, strings.TrimPrefix(pause+"; "+detail, "; "))
		} else if pause != "" { // Terdut shows nothing of a pause until it begins.
			p.report.note(p.place(id.team, before, after), Later, fmt.Sprintf("switch %s is %s", is.name, pause))
		}
		if exists && isManaged {
			p.reviewResource(id.resource, was, is, manager)
		}
	}
	p.pairReplacements(deletedSwitches, createdSwitches)
}

// hasNewParent says whether a generated switch has passed to another source, which will delete it and make its own.
func hasNewParent(before, after refs.Object) bool {
	return before.Object != nil && after.Object != nil && child.IsGenerated(before) && child.IsGenerated(after) &&
		child.ParentName(before) != child.ParentName(after)
}

// newPause describes the pause that the edit gives a switch, or is "".
func (p *planner) newPause(before, after refs.Object) string {
	is, isSwitch := after.Object.(*v1alpha1.TerdutDeadmanSwitch)
	if !isSwitch || is.Spec.Suspend || after.Ready().Status != metav1.ConditionTrue {
		return ""
	}
	was, existed := before.Object.(*v1alpha1.TerdutDeadmanSwitch)
	isSame := existed && was.Spec.PauseFrom == is.Spec.PauseFrom && was.Spec.PauseUntil == is.Spec.PauseUntil
	if end, err := is.Spec.PauseUntil.Parse(); err != nil || end.Before(p.Now) || isSame {
		return ""
	}
	return fmt.Sprintf("paused from %s until %s", cmp.Or(is.Spec.PauseFrom, "now"), is.Spec.PauseUntil)
}

func describe(h held) string {
	var settings []string
	for _, s := range h.settings {
		if !s.isSecret && !isGenerated(s.value) {
			settings = append(settings, s.name+" "+s.value)
		}
	}
	return strings.Join(settings, "; ")
}

// isGenerated says whether a source generated a matcher. The plan does not show such a matcher, since it contains a UID
// that only the real cluster can give.
func isGenerated(matcher string) bool {
	_, uid := alertsource.SourceOf(matcher)
	return uid != ""
}

func differences(resource Resource, was, is held) string {
	var parts []string
	if was.name != is.name && resource != Ladder { // A ladder has no name of its own, and goes by its team's.
		parts = append(parts, "renamed from "+was.name)
	}
	for _, s := range is.settings {
		switch old := was.setting(s.name); {
		case old == s.value:
		case !s.isSecret:
			parts = append(parts, fmt.Sprintf("%s %s -> %s", s.name, old, s.value))
		case s.value == "":
			parts = append(parts, "loses its "+s.name)
		default:
			parts = append(parts, "gets a new "+s.name)
		}
	}
	return strings.Join(parts, "; ")
}

// reviewResource warns of the doubtful settings that the edit gives a resource.
func (p *planner) reviewResource(resource Resource, was, is held, manager refs.Object) {
	for i, seconds := range is.timeouts {
		field := "spec.timeout"
		if resource == Ladder {
			field = fmt.Sprintf("spec.levels[%d].timeout", i)
		}
		if seconds < shortTimeout && (p.Old == nil || !slices.Contains(was.timeouts, seconds)) {
			p.warnAbout(manager, field, "%s %s has a timeout of only %s", resource, is.name, duration(seconds))
		}
	}
	if old := was.setting("matcher"); old != "" && old != is.setting("matcher") {
		p.warnAbout(manager, "spec.matcher",
			"switch %s gets a new matcher, and is unarmed until a heartbeat matches that", is.name)
	}
	if resource == User && was.name == "" && is.setting("topic") == "" && p.Old != nil {
		p.warnAbout(manager, "spec", "the new user %s has no ntfy topic, and cannot be paged", is.name)
	}
}

// pairReplacements finds the switches that are deleted and made again. A new switch replaces a deleted one if it has
// the same name, or if it is in the same team and has the same matcher.
func (p *planner) pairReplacements(deleted, created []*Change) {
	type likeness struct {
		place         Place
		name, matcher string
	}
	likenesses := func(c *Change) []likeness {
		matcher := c.held.setting("matcher")
		if isGenerated(matcher) {
			matcher = "any source's"
		}
		return []likeness{{name: c.Name}, {place: c.Place, matcher: matcher}}
	}
	gone := map[likeness][]*Change{}
	for _, c := range deleted {
		for _, l := range likenesses(c) {
			gone[l] = append(gone[l], c)
		}
	}
	for _, c := range created {
		l := likenesses(c)
		candidates := slices.Concat(gone[l[0]], gone[l[1]])
		i := slices.IndexFunc(candidates, func(old *Change) bool { return old.replacement == nil })
		if i < 0 {
			continue
		}
		old, advice := candidates[i], ""
		old.replacement, old.Detail = c, "replaced, and unarmed until its first heartbeat"
		if old.Place == c.Place && !child.IsGenerated(c.manager) {
			advice = "; to keep it, set spec.name: " + old.Name + p.guessesIn(old.oldManager)
		}
		p.warnAbout(c.manager, "metadata.name", "switch %s is %s%s", old.Name, old.Detail, advice)
	}
}

// guessesIn gives the guesses that a switch's default name depends on, such as " (if its namespace is default)", or "".
func (p *planner) guessesIn(sw refs.Object) string {
	if obj, isSwitch := sw.Object.(*v1alpha1.TerdutDeadmanSwitch); !isSwitch || obj.Spec.Name != "" {
		return ""
	}
	var guesses []string
	if written := p.was.files.Get(keyOf(sw)); written != nil && written.NamespaceAssumed {
		guesses = append(guesses, "its namespace is "+written.Namespace)
	}
	if p.isPlaceholder(p.is, manifest.Key{Kind: refs.KindServer, Name: sw.Remote().Server}) && p.Terdut == nil {
		guesses = append(guesses, "its server has no clusterName")
	}
	if guesses == nil {
		return ""
	}
	return " (if " + strings.Join(guesses, " and ") + ")"
}

// warnAbout is warn for an object of the cluster. A generated object is in no file, so the warning goes to its source.
func (p *planner) warnAbout(obj refs.Object, field, format string, args ...any) {
	key := keyOf(obj)
	if child.IsGenerated(obj) {
		key.Kind, key.Name, field = kindSource, child.ParentName(obj), "spec.heartbeat"
	}
	p.warn(key, field, format, args...)
}
