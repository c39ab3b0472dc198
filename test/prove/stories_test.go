package prove

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// story is a few things that people do, and what Terdut must hold in the end.
type story struct {
	name string
	// byHand is in Terdut, and given has been applied, before the first fault.
	byHand, given []manifest
	steps         []step
	// ends is all that Terdut holds in the end, beside what furnish put there. A later manifest goes over an earlier one.
	ends []manifest
	// alsoRight has other ends that a fault may lead to, each under its reason.
	alsoRight map[string][]manifest
	// remakes says that the story asks for its resources to be deleted, and then made again.
	remakes bool
	// staysRouted says that at every moment there must be a route, a rule and a Secret whose key works.
	staysRouted bool
	// hasWatchdog has an Alertmanager, which is slow to reload, send a heartbeat. That must never open an incident.
	hasWatchdog bool
	// needsDefaultInstance says that a new object leads to no server. Only the operator with the default controller
	// name handles such an object.
	needsDefaultInstance bool
}

// step is what someone does at one time. The operator comes to rest before the next, unless this one is hasty.
type step struct {
	apply, prune []manifest
	// cascade is how the step prunes. By default that is in the foreground, as Argo CD does.
	cascade metav1.DeletionPropagation
	// heedless applies even to an object that is being deleted, as Helm does.
	heedless bool
	// deleteNamespace and deleteCRD take what they hold with them. A throwAway namespace has the annotation.
	deleteNamespace, deleteCRD string
	throwAway                  bool
	// loseSecret deletes a source's Secret.
	loseSecret bool
	// terdutDown lasts until the next step without it.
	terdutDown bool
	// hasty has the next step follow after 3 s, as Argo CD's apply follows its prune.
	hasty bool
}

func all(manifests ...manifest) []manifest { return manifests }
func apply(manifests ...manifest) step     { return step{apply: manifests} }
func prune(manifests ...manifest) step     { return step{prune: manifests} }
func (s step) inHaste() step               { s.hasty = true; return s }
func (s step) inOutage() step              { s.terdutDown = true; return s }

func (s step) cascading(how metav1.DeletionPropagation) step { s.cascade = how; return s }
func (s step) inBackground() step                            { return s.cascading(metav1.DeletePropagationBackground) }

var ops, dev = teamObject("ops"), teamObject("dev")

func stories() (list []story) {
	for _, kind := range []string{kindUser, kindTeam, kindSwitch, kindRule, kindSchedule, kindSource} {
		m := newManifest(kind)
		ofKind := everyKind(m)
		if kind != kindSource {
			ofKind = append(ofKind, claimingKinds(m)...)
		}
		if kind != kindUser {
			ofKind = append(ofKind, namespacedKinds(m)...)
		}
		if kind != kindUser && kind != kindTeam {
			ofKind = append(ofKind, kindsOfATeam(m)...)
			for i := range ofKind {
				ofKind[i].given = append(all(ops), ofKind[i].given...)
			}
		}
		for _, s := range append(ofKind, specialTo(m)...) {
			s.name = strings.TrimPrefix(kind, "Terdut") + " " + s.name
			list = append(list, s)
		}
	}
	return slices.Concat(list, wholeTeams(), underHelm())
}

func everyKind(m manifest) []story {
	edited, renamed, orphan := m.at(second), m.named("new"), m.orphaning()
	return []story{
		{name: "create and edit", steps: []step{apply(m), apply(edited)}, ends: all(edited)},
		{name: "create and revert", steps: []step{apply(m), prune(m)}},
		{name: "create and revert in haste", steps: []step{apply(m).inHaste(), prune(m)}},
		{name: "edit and revert", given: all(m), steps: []step{apply(edited), apply(m)}, ends: all(m)},
		{name: "edit and delete", given: all(m), steps: []step{apply(edited), prune(edited)}},
		{name: "suspend and resume", given: all(m), steps: []step{apply(edited.suspended()), apply(edited)}, ends: all(edited)},
		{name: "orphan and apply again", given: all(orphan), steps: []step{prune(orphan), apply(orphan)}, ends: all(m)},
		{name: "rename by apply and prune", given: all(m), steps: []step{apply(renamed), prune(m)}, ends: all(renamed)},
		{name: "rename by prune and apply", given: all(m), steps: []step{prune(m).inHaste(), apply(renamed)}, ends: all(renamed)},
		{name: "rename in an outage", given: all(m), steps: []step{prune(m).inHaste().inOutage(), apply(renamed).inOutage(), {}}, ends: all(renamed)},
		{name: "rename and delete", given: all(m), steps: []step{{apply: all(renamed), prune: all(m)}, prune(renamed)}},
		{name: "delete the CRD", given: all(m), steps: []step{{deleteCRD: m.kind}, apply(m)}, ends: all(m)},
	}
}

// claimingKinds have a resource that a person can make too, and that a second object can want.
func claimingKinds(m manifest) []story {
	hand, adopter, twin, orphan := m.at(handMade), m.overHandMade(), m.named("twin").at(second), m.orphaning()
	inherited := all(twin)
	if m.kind == kindTeam {
		inherited = all(m, twin) // Under Orphan, the twin gets no right to remove the members.
	}
	return []story{
		{name: "adopt", byHand: all(hand), steps: []step{apply(adopter)}, ends: all(hand, m)},
		{
			name: "adopt and revert", byHand: all(hand), steps: []step{apply(adopter), prune(adopter)},
			alsoRight: map[string][]manifest{"no write of the object's landed, so it deletes nothing": all(hand)},
		},
		{name: "apply and revert in an outage", byHand: all(hand), steps: []step{apply(adopter).inOutage(), prune(adopter).inOutage(), {}}, ends: all(hand)},
		{name: "hand over", given: all(m), steps: []step{apply(twin), prune(m)}, ends: all(twin)},
		{name: "hand over under Orphan", given: all(orphan), steps: []step{apply(twin), prune(orphan)}, ends: inherited},
		{name: "delete the waiting twin", given: all(m), steps: []step{apply(twin), prune(twin)}, ends: all(m)},
		{name: "delete both twins", given: all(m), steps: []step{apply(twin), prune(m, twin)}},
		{
			name: "delete both under Orphan in an outage", given: all(orphan),
			steps: []step{apply(twin), prune(orphan).inOutage(), prune(twin).inOutage(), {}}, ends: all(m),
		},
	}
}

func namespacedKinds(m manifest) []story {
	back := apply(ops, m)
	ends := all(m)
	if m.kind == kindSource {
		back = apply(ops) // Its key went with the namespace, so a new source would be a second one.
	}
	return []story{
		{name: "delete the namespace", given: all(m), steps: []step{{deleteNamespace: "a"}, back}, ends: ends},
		{name: "throw the namespace away", given: all(m), steps: []step{{deleteNamespace: "a", throwAway: true}}},
	}
}

func kindsOfATeam(m manifest) []story {
	moved, newRef := m.of("dev"), ops.named("ops-2")
	return []story{
		{name: "move to another team", given: all(dev, m), steps: []step{apply(moved)}, ends: all(moved)},
		{name: "move under Orphan", given: all(dev, m.orphaning()), steps: []step{apply(moved.orphaning())}, ends: all(m, moved)},
		{name: "move and move back", given: all(dev, m), steps: []step{apply(moved), apply(m)}, ends: all(m)},
		{name: "move and delete", given: all(dev, m), steps: []step{apply(moved), prune(moved)}},
		{name: "create and move", given: all(dev), steps: []step{apply(m), apply(moved)}, ends: all(moved)},
		{name: "mistype teamRef", given: all(m), steps: []step{apply(m.through("typo")), apply(m)}, ends: all(m)},
		{name: "rename the TerdutTeam", given: all(m), steps: []step{prune(ops).inHaste(), apply(newRef, m.through("ops-2"))}, ends: all(m)},
	}
}

func specialTo(m manifest) (list []story) {
	var given []manifest
	if m.kind != kindTeam {
		given = all(ops)
	}
	if called := m.calling("other"); m.kind == kindTeam || m.kind == kindSwitch || m.kind == kindSource {
		list = append(list,
			story{name: "create and change the name", given: given, steps: []step{apply(m), apply(called)}, ends: all(called)},
			story{name: "change the name and delete", given: append(given, m), steps: []step{apply(called), prune(called)}})
	}
	if m.kind == kindSwitch || m.kind == kindSource {
		list = append(list, story{name: "pause and resume", given: all(ops, m), steps: []step{apply(m.paused()), apply(m)}, ends: all(m)})
	}
	if m.kind == kindSource {
		list = append(list, ofSources(m)...)
	}
	if m.kind == kindSchedule {
		list = append(list, ofSchedules(m)...)
	}
	if other := m.named("other").of("dev").at(second); slices.Contains([]string{kindSwitch, kindRule, kindSchedule}, m.kind) {
		list = append(list, story{
			name: "point at the wrong team and back", byHand: all(m.of("dev").copiedByHand()), given: all(ops, dev, m),
			steps: []step{apply(m.of("dev")), apply(m)}, ends: all(m, m.of("dev").copiedByHand()),
		}, story{
			name: "trade teams", given: all(ops, dev, m, other), steps: []step{apply(m.of("dev"), other.of("ops"))}, ends: all(m.of("dev"), other.of("ops")),
		})
	}
	return list
}

func ofSources(m manifest) []story {
	renamed, watchdog := m.named("new"), newManifest(kindSwitch)
	return []story{
		{name: "lose the Secret", given: all(ops, m), steps: []step{{loseSecret: true}}, ends: all(m)},
		{
			name: "delete without its children", given: all(ops, m), ends: all(m), staysRouted: true,
			steps: []step{prune(m).cascading(metav1.DeletePropagationOrphan)},
		},
		{
			name: "rename while the successor cannot work", given: all(ops, m), ends: all(renamed), staysRouted: true,
			steps: []step{apply(renamed).inOutage(), prune(m).inBackground().inOutage(), {}},
		},
		{
			name: "rename and mistype teamRef", given: all(ops, m), ends: all(renamed), staysRouted: true,
			steps:                []step{apply(renamed.through("typo")), prune(m).inBackground(), apply(renamed)},
			needsDefaultInstance: true,
		},
		{
			name: "rename, mistype teamRef and delete", given: all(ops, m), needsDefaultInstance: true,
			steps: []step{apply(renamed.through("typo")), prune(m).inBackground(), prune(renamed)},
		},
		{
			name: "rename twice in an outage", given: all(ops, m), ends: all(m.named("newer")), staysRouted: true,
			steps: []step{
				step{apply: all(renamed), prune: all(m)}.inBackground().inOutage(),
				step{apply: all(m.named("newer")), prune: all(renamed)}.inBackground().inOutage(),
				{},
			},
		},
		{
			name: "rename in an outage and delete", given: all(ops, m),
			steps: []step{step{apply: all(renamed), prune: all(m)}.inBackground().inOutage(), prune(renamed).inOutage(), {}},
		},
		{
			name: "move with a plain switch", given: all(ops, dev, m, watchdog), hasWatchdog: true,
			steps: []step{apply(m.of("dev"), watchdog.of("dev"))}, ends: all(m.of("dev"), watchdog.of("dev")),
		},
	}
}

// ofSchedules has edits that come with a rename. The successor needs the old record, or it takes the days for swaps.
func ofSchedules(m manifest) []story {
	moved, renamed := m.inOtherNamespace().at(second), m.named("new").at(second)
	return []story{
		{
			name: "edit and rename the namespace", given: all(ops, m), ends: all(moved),
			steps: []step{step{deleteNamespace: "a"}.inHaste(), apply(ops.inOtherNamespace(), moved)},
		},
		{
			name: "edit and rename under Orphan", given: all(ops, m.orphaning()), ends: all(renamed),
			steps: []step{prune(m.orphaning()).inHaste(), apply(renamed)},
		},
	}
}

// underHelm has a release with a team's objects. Helm applies before it prunes, and does not wait for a deletion.
func underHelm() []story {
	var release, renamed []manifest
	for _, kind := range []string{kindSwitch, kindRule, kindSchedule, kindSource} {
		m := newManifest(kind).byHelm()
		release, renamed = append(release, m), append(renamed, m.named("new"))
	}
	given := append(all(ops.byHelm()), release...)
	return []story{
		{
			name: "AlertSource and others reinstalled by Helm", given: given, ends: release, remakes: true,
			steps: []step{prune(given...).inBackground().inHaste(), {apply: given, heedless: true}},
		},
		{
			name: "AlertSource and others renamed by Helm", given: given, ends: renamed, staysRouted: true,
			steps: []step{step{apply: renamed, prune: release}.inBackground()},
		},
	}
}

// wholeTeams has a team that the operator made, with an object of each kind that a successor can take over.
func wholeTeams() []story {
	team := newManifest(kindTeam).named("it")
	var before, renamed, moved []manifest
	for _, m := range all(team, newManifest(kindSwitch).of("it"), newManifest(kindRule).of("it"), newManifest(kindSchedule).of("it")) {
		before, renamed, moved = append(before, m), append(renamed, m.named("new").through("new")), append(moved, m.inOtherNamespace())
	}
	guest := newManifest(kindSwitch).of("it").through("a/it").inOtherNamespace()
	own := all(ops, newManifest(kindSchedule))
	return []story{
		{
			name: "team in use removed and brought back", given: append(own, guest.of("ops").through("a/ops")), remakes: true,
			steps: []step{prune(own...), apply(own...)}, ends: all(own[1], guest.of("ops")),
		},
		{name: "team renamed by prune and apply", given: before, steps: []step{prune(before...).inHaste(), apply(renamed...)}, ends: before},
		{name: "team renamed by apply and prune", given: before, steps: []step{apply(renamed...), prune(before...)}, ends: before},
		{name: "team moved by prune and apply", given: before, steps: []step{prune(before...).inHaste(), apply(moved...)}, ends: before},
		{name: "team moved and its namespace deleted", given: before, steps: []step{apply(moved...), {deleteNamespace: "a"}}, ends: before},
		{name: "team moved in an outage", given: before, steps: []step{prune(before...).inHaste().inOutage(), apply(moved...).inOutage(), {}}, ends: before},
		{name: "team left and deleted", given: all(team, dev, before[1]), steps: []step{{apply: all(before[1].of("dev")), prune: all(team)}}, ends: all(before[1].of("dev"))},
		{name: "team deleted", given: before, steps: []step{prune(before...)}},
		{name: "team shared and its namespace deleted", given: all(team, guest), steps: []step{{deleteNamespace: "a"}, apply(team)}, ends: all(team, guest)},
	}
}
