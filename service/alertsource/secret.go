package alertsource

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// The Secret's annotations say which integration its key belongs to, since a restored source has no status.
const (
	keyURL = "url"

	annotationID        = "terdut.ryuvia.com/integration-id"
	annotationName      = "terdut.ryuvia.com/integration-name"
	annotationCreatedAt = "terdut.ryuvia.com/integration-created-at"
	annotationKeyDigest = "terdut.ryuvia.com/key-digest"
)

func webhookSecret(client *terdut.Client, integration v1alpha1.Identity, key string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
			annotationID:        strconv.FormatInt(integration.ID, 10),
			annotationName:      integration.Name,
			annotationCreatedAt: integration.CreatedAt,
			annotationKeyDigest: digest(key),
		}},
		Data: map[string][]byte{keyURL: []byte(client.WebhookURL(key))},
	}
}

// readSecret gives the integration that the Secret names and its key, or "" if the key is missing or was edited.
func readSecret(secret *corev1.Secret) (integration v1alpha1.Identity, key string) {
	if secret == nil {
		return integration, ""
	}
	annotations := secret.Annotations
	integration.ID, _ = strconv.ParseInt(annotations[annotationID], 10, 64)
	integration.Name, integration.CreatedAt = annotations[annotationName], annotations[annotationCreatedAt]
	if key = terdut.WebhookKey(string(secret.Data[keyURL])); digest(key) != annotations[annotationKeyDigest] {
		return integration, ""
	}
	return integration, key
}

// digest is long enough to notice an edit, and too short to confirm a guess at the key.
func digest(key string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(key))) }
