package alertsource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// uidPart is how many characters of the source's UID go into the name of its integration.
const uidPart = 8

// integrationName gives a name such as prod/payments/prometheus-1a2b3c4d.
func integrationName(obj *v1alpha1.TerdutAlertSource, clusterName string) string {
	return fmt.Sprintf("%s-%.*s", converge.Qualify(clusterName, obj.Namespace, obj.Name), uidPart, obj.UID)
}

// isNamedAfter says whether a name is the one that integrationName gives, apart from the characters of the UID.
func isNamedAfter(name string, obj *v1alpha1.TerdutAlertSource, clusterName string) bool {
	prefix := converge.Qualify(clusterName, obj.Namespace, obj.Name) + "-"
	return strings.HasPrefix(name, prefix) && len(name) == len(integrationName(obj, clusterName))
}

// role is what one of the team's integrations is to a source.
type role int

const (
	// unrelated has nothing to do with the source.
	unrelated role = iota
	// current has its key in the source's Secret.
	current
	// replaced is the source's, and Alertmanager may still use its key. It is deleted after the reload time.
	replaced
	// keyless is the source's, but its key never reached a Secret. It is deleted at once.
	keyless
	// namesake was made for an object with the same name and another UID. It is left alone.
	namesake
)

func (w *webhook) groupByRole(listed *inventory.Index[terdut.Integration]) {
	inSecret, key := readSecret(w.secret.Current)
	for _, integration := range listed.All() {
		seen := listed.Identity(integration)
		switch w.roleOf(seen, inSecret, key) {
		case current:
			w.current, w.key = seen, key
		case replaced:
			w.replaced = append(w.replaced, w.retirementOf(seen))
		case keyless:
			w.keyless = append(w.keyless, seen)
		case namesake:
			w.namesakes = append(w.namesakes, seen.Name)
		case unrelated:
		}
	}
	// The list may be incomplete, so a retiring integration that it lacks is still deleted by its id.
	for _, old := range w.obj.Status.LastApplied.Retiring {
		_, shown := listed.ByID(old.ID)
		if !shown && !w.resource.WasDeleted(old.Identity) {
			w.replaced = append(w.replaced, old)
		}
	}
}

// roleOf gives the role of a listed integration. inSecret and key are what the source's Secret holds.
func (w *webhook) roleOf(seen, inSecret v1alpha1.Identity, key string) role {
	isInSecret := converge.Same(inSecret, seen) && w.mayBeInSecret(seen)
	hasOurName := seen.Name == w.resource.Name
	switch {
	case isInSecret && key != "" && w.obj.Spec.ExistingURLSecretRef == nil && w.trustsSecret(inSecret, seen):
		return current
	case isInSecret, w.retiringIndex(seen) >= 0, converge.Same(w.scope.Recorded(), seen):
		return replaced
	case hasOurName && (w.createIsUnfinished() || w.current.ID != 0):
		// The key of this integration never reached the Secret. Either an unfinished create made the integration, or
		// the integration is newer than the current one. The list is sorted oldest first, so a set w.current means that
		// the current integration is older.
		return keyless
	case hasOurName:
		// Its key may once have been in the Secret, for example before the endpoint pointed to another server.
		return replaced
	case isNamedAfter(seen.Name, w.obj, w.scope.ClusterName):
		return namesake
	default:
		return unrelated
	}
}

// mayBeInSecret keeps someone who can edit the Secret from pointing it at another source's integration. A name without
// the clusterName is accepted too, since an integration that was made before the clusterName was set cannot be renamed.
func (w *webhook) mayBeInSecret(seen v1alpha1.Identity) bool {
	return isNamedAfter(seen.Name, w.obj, w.scope.ClusterName) || isNamedAfter(seen.Name, w.obj, "")
}

// trustsSecret says whether the Secret's key belongs to the listed integration that has the same id and name. Creation
// times prove that it does. Without them, the listed one could be on another server, or could come from an unfinished
// create after Terdut's database was reset.
func (w *webhook) trustsSecret(inSecret, seen v1alpha1.Identity) bool {
	if inSecret.CreatedAt != "" && seen.CreatedAt != "" {
		return true
	}
	return !w.createIsUnfinished() && isFrom(w.scope.Client, w.secret.Current)
}

func (w *webhook) createIsUnfinished() bool {
	recorded := w.scope.Recorded()
	return recorded.ID == 0 && recorded.Name != ""
}

// retirementOf gives the status's entry for a replaced integration, or a new entry if there is none.
func (w *webhook) retirementOf(seen v1alpha1.Identity) v1alpha1.RetiringIntegration {
	if i := w.retiringIndex(seen); i >= 0 {
		return w.obj.Status.LastApplied.Retiring[i]
	}
	return v1alpha1.RetiringIntegration{Identity: seen, DeleteAt: w.afterReload()}
}

func (w *webhook) retiringIndex(seen v1alpha1.Identity) int {
	return slices.IndexFunc(w.obj.Status.LastApplied.Retiring, func(old v1alpha1.RetiringIntegration) bool {
		return converge.Same(old.Identity, seen)
	})
}
