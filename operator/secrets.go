package operator

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// watchSecrets caches the Secrets of the operator's own namespace, less Helm's large release records.
func (o *operator) watchSecrets() error {
	own := cache.NewListWatchFromClient(o.core.RESTClient(), "secrets", o.Namespace, fields.OneTermNotEqualSelector("type", "helm.sh/release.v1"))
	o.secrets = cache.NewTypedSharedIndexInformer[*corev1.Secret](cache.NewSharedIndexInformer(own, &corev1.Secret{}, 0, cache.Indexers{}))
	_, err := o.secrets.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*corev1.Secret]{
		AddFunc:    func(secret *corev1.Secret) { o.wake(secretTopic(secret.Name)) },
		UpdateFunc: func(_, secret *corev1.Secret) { o.wake(secretTopic(secret.Name)) },
		DeleteFunc: func(secret cache.DeletedObject[*corev1.Secret]) { o.wake(secretTopic(secret.GetName())) },
	})
	return err
}

// secretValue gives a value as text, without the newline that `echo` leaves, and the Secret's version.
func (o *operator) secretValue(ref v1alpha1.SecretKeyReference) (value, version string, err error) {
	secret, ok := lookUp[*corev1.Secret](o.secrets, o.Namespace+"/"+ref.Name)
	if !ok {
		return "", "", service.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %q does not exist in the operator's namespace, %s; create it with the key %q", ref.Name, o.Namespace, ref.Key)
	}
	// Windows saves text with a byte-order mark, and PowerShell as UTF-16. The decoder replaces
	// what it cannot read, and so never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), secret.Data[ref.Key])
	switch value = strings.TrimSpace(string(text)); {
	case value == "":
		return "", "", service.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %s/%s has nothing under the key %q; add it, or name another key", o.Namespace, ref.Name, ref.Key)
	case strings.ContainsAny(value, "\x00\ufffd"):
		return "", "", service.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %s/%s has no UTF-8 text under the key %q, but perhaps UTF-16; save it as UTF-8", o.Namespace, ref.Name, ref.Key)
	}
	return value, secret.ResourceVersion, nil
}
