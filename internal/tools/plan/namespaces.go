package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// removedNamespaces gives the Namespaces that leave the files, and that the GitOps tool will prune.
func removedNamespaces(old, edited *manifest.Set) sets.Set[string] {
	removed := sets.New[string]()
	for _, obj := range old.Objects {
		if obj.Kind == manifest.KindNamespace && edited.Get(obj.Key) == nil && obj.Name != "" && !isMarkedToStay(obj.Typed) {
			removed.Insert(obj.Name)
		}
	}
	return removed
}

// isMarkedToStay says whether a Namespace has the mark with which Flux, Argo CD or Helm is told not to prune it.
//
// The marks on our own objects are ignored. Each tool honours only its own mark, and a plan cannot tell which tool
// runs.
func isMarkedToStay(namespace manifest.Typed) bool {
	if namespace == nil {
		return false
	}
	annotations := namespace.GetAnnotations()
	argoOptions := strings.Split(strings.ReplaceAll(annotations["argocd.argoproj.io/sync-options"], " ", ""), ",")
	return manifest.IsKeptByFlux(namespace) || slices.Contains(argoOptions, "Prune=false") ||
		annotations["helm.sh/resource-policy"] == "keep"
}

// stillNeeded gives, for each removed Namespace, the objects in it that the new files have or refer to.
func (p *planner) stillNeeded() map[string][]string {
	needed := map[string][]string{}
	for key, obj := range p.is.written {
		team, _ := teamOf(obj)
		for _, used := range []manifest.Key{key, team} {
			if p.removedNamespaces.Has(used.Namespace) {
				needed[used.Namespace] = append(needed[used.Namespace], used.String())
			}
		}
	}
	return needed
}

// pruneNamespaces deletes the removed Namespaces, with whatever an orphaned source has left in them. It spares one
// that is still needed, since that is an error, and the plan is easier to read without its consequences.
func (p *planner) pruneNamespaces(ctx context.Context) error {
	pruned := p.removedNamespaces.Difference(sets.KeySet(p.stillNeeded()))
	if len(pruned) == 0 {
		return nil
	}
	for _, name := range sets.List(pruned) {
		p.cluster.Delete(memcluster.Key{Kind: memcluster.Namespace, Name: name}, metav1.DeletePropagationBackground)
	}
	return p.cluster.operator.RunUntilIdle(ctx)
}

// reviewNamespaces reports each removed Namespace that the new files still need.
func (p *planner) reviewNamespaces() {
	for name, objects := range p.stillNeeded() {
		key := manifest.Key{Kind: manifest.KindNamespace, Name: name}
		p.reportProblem(problem{
			key: key, at: p.at(key, ""), reason: v1alpha1.ReasonInUse,
			message: fmt.Sprintf("%s leaves the files, and pruning it deletes what they still need: %s",
				key, converge.Enumerate(sets.List(sets.New(objects...)))),
		})
	}
}
