package plan

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Terdut shows only a part of what a spec decides. It knows nothing of a route, of a pause that has yet to begin, or of
// a holiday next year. So a plan also compares the specs themselves, and lists every field that differs.

// shownByTerdut has the fields whose edits are left out for an object that becomes Ready, because the plan already has
// their effect as a Change. Any other field, of any kind, is listed.
var shownByTerdut = sets.New(
	"teamRef", "name", "username", "members", "ntfyTopic", "matcher", "timeout", "severity", "repeatCount",
	"fallbackTopic", "heartbeat.timeout", "heartbeat.severity",
)

// compareSpecs lists the edited fields.
func (p *planner) compareSpecs(before, after snapshot) {
	managing := sets.New[manifest.Key]()
	for _, s := range []snapshot{before, after} {
		for id, manager := range s.managers {
			if _, isHeld := s.held[id]; isHeld || id.resource == rotation {
				managing.Insert(keyOf(manager))
			}
		}
	}
	add := func(key manifest.Key, field string, was, is any) {
		p.report.Edits = append(p.report.Edits, Edit{
			Place: p.placeOf(key, before, after), Object: key.String(), Field: field,
			Was: show(field, was), Now: show(field, is),
		})
	}

	for _, pair := range p.editedObjects() {
		was, is := specOf(p.was.objects[pair.was]), specOf(p.is.objects[pair.is])
		isApplied := isReady(after.objects[pair.is])
		if old := p.was.files.Get(pair.was); p.was.refused[old] != nil {
			// The old object was refused, so its defaults were never filled in. Decode both versions without defaults,
			// or each default would look like an edit. decodeLeniently also drops unknown fields. An unknown field must
			// not be shown, since it may be a secret under a misspelt name.
			was, is = specOf(decodeLeniently(old)), specOf(decodeLeniently(p.is.files.Get(pair.is)))
			isApplied = false
		}
		switch {
		case was != nil && is != nil:
			diff("", was, is, func(field string, was, is any) {
				top, _, _ := strings.Cut(strings.ReplaceAll(field, "[", "."), ".")
				if !isApplied || !shownByTerdut.HasAny(top, field) {
					add(pair.is, field, was, is)
				}
			})
		// An object without a resource of its own, such as a source with an existing URL, would otherwise come and go
		// unseen. A new binding is left out: it only lets other objects work, and the plan shows those.
		case is != nil && !managing.Has(pair.is) && isApplied && pair.is.Kind != refs.KindBinding:
			add(pair.is, wholeSpec, nil, is)
		case was != nil && !managing.Has(pair.was) && isReady(before.objects[pair.was]):
			add(pair.was, wholeSpec, was, nil)
		}
	}
}

// pair is an object's key in each version. One of the keys is zero if the object is added or removed.
type pair struct{ was, is manifest.Key }

// editedObjects gives the objects that the edit touches, except those that it breaks. If a team loses one object of a
// kind and gains one, the two are taken for one object that is renamed.
func (p *planner) editedObjects() (pairs []pair) {
	type group struct{ kind, team string }
	var groups []group
	removed, added := map[group][]manifest.Key{}, map[group][]manifest.Key{}
	for _, key := range union(p.was.written, p.is.written, compareKeys) {
		old, edited := p.was.files.Get(key), p.is.files.Get(key)
		g := group{key.Kind, p.teamName(key, cmp.Or(p.was.written[key], p.is.written[key]))}
		switch {
		case p.was.refused[old] != nil && edited == nil, p.was.refused[old] == nil && p.is.refused[edited] != nil:
		case old == nil && p.was.objects[key] == nil:
			added[g], groups = append(added[g], key), append(groups, g)
		case edited == nil && p.is.objects[key] == nil:
			removed[g], groups = append(removed[g], key), append(groups, g)
		case old != nil && edited != nil && !sameSpec(old, edited):
			pairs = append(pairs, pair{key, key})
		}
	}
	for _, g := range groups {
		was, is := removed[g], added[g]
		delete(removed, g)
		delete(added, g)
		if len(was) == 1 && len(is) == 1 && g.team != "" {
			pairs = append(pairs, pair{was[0], is[0]})
			continue
		}
		for _, key := range was {
			pairs = append(pairs, pair{was: key})
		}
		for _, key := range is {
			pairs = append(pairs, pair{is: key})
		}
	}
	return pairs
}

// placeOf gives the place under which the report lists an object.
func (p *planner) placeOf(key manifest.Key, before, after snapshot) Place {
	obj := cmp.Or(p.is.objects[key], p.was.objects[key], p.was.written[key])
	if team, hasTeam := teamOf(obj); hasTeam {
		key = team
	}
	for _, s := range []snapshot{after, before} {
		if remote := s.objects[key].Remote(); key.Kind == refs.KindTeam && remote != nil {
			team := teamID{p.servers.storeOf[remote.Server], remote.ID}
			if remote.ID != 0 && s.teams[team] != nil {
				return p.place(team, before, after)
			}
		}
	}
	place := Place{Team: p.teamName(key, obj)}
	if len(p.servers.stores) > 1 {
		place.Server = p.servers.storeOf[cmp.Or(serverOf(obj), key.Name)]
	}
	return place
}
