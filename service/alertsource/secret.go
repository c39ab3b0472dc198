package alertsource

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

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
	// annotationEndpoint is a digest of the endpoint that issued the key. It is set only if the webhook URL does not
	// start with that endpoint.
	annotationEndpoint = "terdut.ryuvia.com/endpoint-digest"
)

func webhookSecret(client *terdut.Client, current *corev1.Secret, integration v1alpha1.Identity, key string) *corev1.Secret {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
			annotationID:        strconv.FormatInt(integration.ID, 10),
			annotationName:      integration.Name,
			annotationCreatedAt: integration.CreatedAt,
			annotationKeyDigest: digest(key),
		}},
		Data: map[string][]byte{keyURL: []byte(client.WebhookURL(key))},
	}
	// The operator never removes an annotation from a child, so once this one is set it has to be kept up to date.
	if !isFrom(client, secret) || current != nil && current.Annotations[annotationEndpoint] != "" {
		secret.Annotations[annotationEndpoint] = digest(client.Endpoint())
	}
	return secret
}

// isFrom says whether the Secret's key was made through the client's endpoint.
func isFrom(client *terdut.Client, secret *corev1.Secret) bool {
	if noted := secret.Annotations[annotationEndpoint]; noted != "" {
		return noted == digest(client.Endpoint())
	}
	return strings.HasPrefix(string(secret.Data[keyURL]), client.Endpoint()+"/api/")
}

// readSecret gives the integration that the Secret names, and its key. The key is "" if it is missing or was edited.
func readSecret(secret *corev1.Secret) (integration v1alpha1.Identity, key string) {
	if secret == nil {
		return integration, ""
	}
	annotations := secret.Annotations
	integration.ID, _ = strconv.ParseInt(annotations[annotationID], 10, 64)
	integration.Name, integration.CreatedAt = annotations[annotationName], annotations[annotationCreatedAt]
	key = terdut.WebhookKey(string(secret.Data[keyURL]))
	if digest(key) != annotations[annotationKeyDigest] {
		return integration, ""
	}
	return integration, key
}

// digest is long enough to notice an edit, and too short to confirm a guess at the key.
func digest(key string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(key))) }
