package alertsource

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// The plan command can read Terdut but not the cluster. It uses these functions to work out what a source has made.

// Stem gives an integration's name without the characters from its source's UID.
func Stem(integration string) string { return integration[:max(0, len(integration)-uidPart-1)] }

// SourceOf gives the namespace/name and the UID of the source whose heartbeat a matcher waits for.
func SourceOf(matcher string) (source, uid string) {
	wanted, _ := deadman.Labels(matcher)
	return converge.Qualify("", wanted["namespace"], wanted["terdut_source"]), wanted[labelSourceUID]
}

// RestoredSecret gives the Secret that a source would have if it had made the integration. The key in it is made up.
func RestoredSecret(client *terdut.Client, obj *v1alpha1.TerdutAlertSource, integration v1alpha1.Identity) *corev1.Secret {
	secret := webhookSecret(client, nil, integration, "unknown")
	secret.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(obj, v1alpha1.SchemeGroupVersion.WithKind(Parent(obj).Kind))}
	return secret
}
