package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// findLostResources makes a loss of each deletion, except a member's: a member who leaves is ordinary life.
//
// It also allows for a Namespace that the edit removes. The simulation prunes the objects first, which deletes their
// resources. If the GitOps tool prunes the Namespace first, the resources stay in Terdut, but whatever fed them goes.
func (p *planner) findLostResources() {
	for _, c := range p.report.Changes {
		if c.Action != Delete && c.Action != Orphan || c.Resource == Member {
			continue
		}
		id, namespace := newID(c.Server, c.Team, string(c.Resource), c.Name), ""
		if c.oldManager.Object != nil {
			id, namespace = p.was.ids[keyOf(c.oldManager)], c.oldManager.GetNamespace()
		}
		subject := string(c.Resource) + " " + c.Name
		starved := ""
		if p.removedNamespaces.Has(namespace) {
			starved = whenStarved[c.Resource]
		}

		switch {
		case c.Action == Delete && starved != "":
			p.find(Loss, id, fmt.Sprintf("%s is deleted or, if Namespace %s is pruned first, %s", subject, namespace, starved))
		case c.Action == Delete && c.replacement != nil:
			p.find(Loss, id, subject+" is deleted and made again")
		case c.Action == Delete:
			p.find(Loss, id, subject+" is deleted")
		case starved != "":
			c.Detail = starved
			p.find(Loss, id, fmt.Sprintf("Namespace %s is removed, so %s %s", namespace, subject, starved))
		}
	}
}

// whenStarved says what becomes of a resource that outlives the Namespace of its object.
var whenStarved = map[Resource]string{
	Switch:  "stays in Terdut without its heartbeat, and will fire",
	Webhook: "stays in Terdut without its Secret and route, and gets no alerts",
}

// findLostDays makes one loss of all the days that the edit takes from a team's schedule.
func (p *planner) findLostDays() {
	first := p.emptiedBeyondHorizon
	for _, day := range slices.Backward(p.report.Days) {
		if day.Now == "" && !day.beyondHorizon {
			first[day.Place] = day.Date
		}
	}
	for place, day := range first {
		message := fmt.Sprintf("%s loses days on call, the first on %s", heading(place), day)
		p.find(Loss, newID(place.Server, place.Team, "days"), message)
	}
}

// findLostRoutes finds the sources whose route goes while their webhook stays. Terdut shows nothing of such a loss.
// It is no loss if another source of the team gains a route, as in a rename.
func (p *planner) findLostRoutes() {
	hasRoute := func(v version, key manifest.Key) bool {
		source, exists := v.objects[key].(*v1alpha1.TerdutAlertSource)
		return exists && source.Spec.Route != nil
	}
	lost, gaining := sets.New[string](), sets.New[string]()
	for _, finding := range p.findings {
		lost.Insert(finding.ID)
	}
	for key, source := range each[*v1alpha1.TerdutAlertSource](p.is) {
		if hasRoute(p.is, key) && !hasRoute(p.was, key) {
			gaining.Insert(p.teamName(key, source))
		}
	}
	for key, source := range each[*v1alpha1.TerdutAlertSource](p.was) {
		if !hasRoute(p.was, key) || hasRoute(p.is, key) || lost.Has(p.was.ids[key]) || gaining.Has(p.teamName(key, source)) {
			continue
		}
		route := p.cluster.Get(memcluster.Key{Kind: "AlertmanagerConfig", Namespace: key.Namespace, Name: key.Name})
		isOrphaned := p.is.objects[key] == nil && route != nil
		if !isOrphaned {
			message := fmt.Sprintf("%s loses its route, so Alertmanager sends it no alerts", key)
			p.find(Loss, withReason(p.was.ids[key], "route"), message)
		}
	}
}

// findRemovedCRDs finds the CRDs that leave the files. The simulation does not prune them.
func (p *planner) findRemovedCRDs() {
	for _, kind := range p.was.files.DefinedKinds {
		if !slices.Contains(p.is.files.DefinedKinds, kind) {
			p.find(PossibleLoss, newID("crd", kind), fmt.Sprintf("the CRD of %s leaves the files, and pruning it "+
				"deletes every such object in the cluster; nothing then manages what they have in Terdut", kind))
		}
	}
}
