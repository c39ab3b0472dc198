package prove

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

// managed is what the checks read of an object of any kind.
type managed struct {
	metav1.PartialObjectMetadata `json:",inline"`
	Status                       v1alpha1.ManagedStatus `json:"status"`
}

func decode(encoded []byte) (obj managed) {
	return *must(&obj, json.Unmarshal(encoded, &obj))
}

func (m managed) key() memcluster.Key {
	return memcluster.Key{Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
}

func (m managed) isReady() bool {
	return m.Status.ObservedGeneration == m.Generation && meta.IsStatusConditionTrue(m.Status.Conditions, v1alpha1.ConditionReady)
}

// checkWrite checks what must hold at every moment. Only a write of the operator's can break it.
func (r *run) checkWrite(w write, reply []byte) {
	r.mu.Lock()
	begun := r.before != nil
	r.mu.Unlock()
	switch {
	case !begun:
	case w.side == terdut:
		r.checkNothingIsLost()
		r.checkMountedKeysWork()
	case strings.HasSuffix(w.path, "/status"):
		r.checkReadyIsTrue(decode(reply))
	case w.method == http.MethodPatch:
		r.checkNothingIsLeft(decode(reply))
	default:
		r.noteMounted()
	}
	if begun && r.staysRouted {
		r.checkAlertsAreRouted()
	}
}

func (r *run) checkAlertsAreRouted() {
	if !slices.ContainsFunc(r.webhookKeys(), r.keyWorks) || len(r.list("AlertmanagerConfig")) == 0 || len(r.list("PrometheusRule")) == 0 {
		r.problem("a Secret, a route or a rule was deleted before its replacement worked")
	}
}

func (r *run) checkNothingIsLost() {
	now, ids := r.facts()
	for t, value := range r.furnished {
		if now[t] != value {
			r.problem("%s was made by hand and never adopted, and is now %q", t, now[t])
		}
	}
	ends := r.factsOfAll(r.ends)
	for t := range r.before {
		if r.furnished[t] != "" || r.remakes {
			continue
		}
		switch dropped := r.isDropped(t); {
		case !ends.inAnyTeam(t), dropped && t.noun == "member":
		case !now.inAnyTeam(t):
			r.problem("%s is wanted before and after the story, and is gone", t)
		case ends[t] != "" && ids[t] != r.beforeIDs[t] && !dropped:
			r.problem("%s has been replaced by another", t)
		}
	}
}

// isDropped says whether an edit takes the thing out of its object for a while, or to another team.
func (r *run) isDropped(t thing) bool {
	for _, step := range r.steps {
		for _, edited := range step.apply {
			had := func(m manifest) bool { return m.key(r.place) == edited.key(r.place) && m.facts(r.place)[t] != "" }
			if slices.ContainsFunc(r.given, had) && !had(edited) {
				return true
			}
		}
	}
	return false
}

// checkMountedKeysWork gives Alertmanager its ten minutes to pick up a new key, as long as a source is wanted.
func (r *run) checkMountedKeysWork() {
	if r.remakes || !slices.ContainsFunc(r.ends, func(m manifest) bool { return m.kind == kindSource }) {
		return
	}
	r.noteMounted()
	r.mu.Lock()
	mounted := maps.Clone(r.mounted)
	r.mu.Unlock()
	for key, last := range mounted {
		if time.Since(last) < r.keyGrace-time.Second && !r.keyWorks(key) {
			r.problem("a key that was in a Secret less than ten minutes ago has been revoked")
		}
	}
}

func (r *run) keyWorks(key string) bool {
	return slices.ContainsFunc(r.terdut.Snapshot().Teams, func(team faketerdut.Team) bool {
		return slices.ContainsFunc(team.Integrations, func(i faketerdut.Integration) bool { return i.Key == key })
	})
}

// manifestOf finds what an object's present spec was made from. A generated object has no manifest.
func (s story) manifestOf(obj managed) (manifest, bool) {
	for _, step := range append([]step{apply(s.given...)}, s.steps...) {
		for _, m := range step.apply {
			if fmt.Sprint(m) == obj.Annotations["manifest"] {
				return m, true
			}
		}
	}
	return manifest{}, false
}

func (r *run) checkReadyIsTrue(obj managed) {
	m, found := r.manifestOf(obj)
	if !found || !obj.isReady() {
		return
	}
	now, _ := r.facts()
	for t, value := range m.facts(r.place) {
		// An old key of the same name may be waiting for its end.
		if !slices.Contains(strings.Split(now[t], " AND "), value) {
			r.problem("%v was called Ready while %s was %q, and not %q", obj.key(), t, now[t], value)
		}
	}
}

// checkNothingIsLeft looks at an object whose finalizer may have gone. With no other of its kind to take over, nobody
// will delete what it leaves.
func (r *run) checkNothingIsLeft(obj managed) {
	_, found := r.manifestOf(obj)
	isOther := func(other *memcluster.Object) bool {
		return other.GetUID() != obj.UID && other.GetName() != "ops" && other.GetName() != "dev"
	}
	if !found || obj.DeletionTimestamp == nil || slices.ContainsFunc(r.list(obj.Kind), isOther) {
		return
	}
	nouns := map[string]string{kindUser: "user", kindTeam: "team", kindSwitch: "switch", kindRule: "ladder", kindSchedule: "day", kindSource: "webhook switch"}[obj.Kind]
	mayStay := r.factsOfAll(slices.Concat(append(slices.Collect(maps.Values(r.alsoRight)), r.ends)...))
	now, _ := r.facts()
	for t := range now {
		if strings.Contains(nouns, t.noun) && mayStay[t] == "" && t != day(t.team, 0) {
			r.problem("%v lost its finalizer while %s remained", obj.key(), t)
		}
	}
}

func (r *run) managed() (objects []managed) {
	for kind := range schemas {
		for _, obj := range r.list(kind) {
			objects = append(objects, decode(must(obj.MarshalJSON())))
		}
	}
	return objects
}

// unsettled lists the objects that are not at a good end.
func (r *run) unsettled() (lines []string) {
	for _, obj := range r.managed() {
		if !obj.isReady() || obj.DeletionTimestamp != nil || len(obj.Status.Previous) > 0 {
			lines = append(lines, fmt.Sprintf("%v is not settled: deleted at %v, status %s", obj.key(), obj.DeletionTimestamp, must(json.Marshal(obj.Status))))
		}
	}
	return lines
}

// wrongEnd says how the end differs from the story's.
func (r *run) wrongEnd() []string {
	now, _ := r.facts()
	lines := now.differences(r.factsOfAll(r.ends))
	for _, other := range r.alsoRight {
		if r.faulty && len(now.differences(r.factsOfAll(other))) == 0 {
			lines = nil
		}
	}
	for _, key := range r.webhookKeys() {
		if !r.keyWorks(key) {
			lines = append(lines, "a Secret holds a key that does not work")
		}
	}
	return slices.Concat(lines, r.needlessIncidents(), r.unsettled())
}
