package operator

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// secretCache holds the Secrets of the operator's own namespace, except for Helm's large release records.
type secretCache struct {
	namespace string
	informer  cache.TypedSharedIndexInformer[*corev1.Secret]
}

func newSecretCache(core cache.Getter, namespace string, replace ReplaceInformer, changed func(name string)) (secretCache, error) {
	own := cache.NewListWatchFromClient(core, "secrets", namespace, fields.OneTermNotEqualSelector("type", "helm.sh/release.v1"))
	untyped := cache.NewSharedIndexInformer(own, &corev1.Secret{}, 0, cache.Indexers{})
	informer := cache.NewTypedSharedIndexInformer[*corev1.Secret](replace(&corev1.Secret{}, untyped))
	_, err := informer.AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*corev1.Secret]{
		AddFunc:    func(secret *corev1.Secret) { changed(secret.Name) },
		UpdateFunc: func(_, secret *corev1.Secret) { changed(secret.Name) },
		DeleteFunc: func(secret cache.DeletedObject[*corev1.Secret]) { changed(secret.GetName()) },
	})
	return secretCache{namespace: namespace, informer: informer}, err
}

// value gives a value as text, without the newline that `echo` leaves, and the Secret's version.
func (s secretCache) value(ref v1alpha1.SecretKeyReference) (value, version string, err error) {
	secret := refs.Get[*corev1.Secret](s.informer.GetStore(), s.namespace+"/"+ref.Name)
	if secret == nil {
		return "", "", converge.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %q does not exist in the operator's namespace, %s; create it with the key %q", ref.Name, s.namespace, ref.Key)
	}
	// Windows saves text with a byte-order mark, and PowerShell as UTF-16. The decoder replaces
	// what it cannot read, and so never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), secret.Data[ref.Key])
	switch value = strings.TrimSpace(string(text)); {
	case value == "":
		return "", "", converge.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %s/%s has nothing under the key %q; add it, or name another key", s.namespace, ref.Name, ref.Key)
	case strings.ContainsAny(value, "\x00\ufffd"):
		return "", "", converge.Errorf(v1alpha1.ReasonSecretNotFound,
			"Secret %s/%s has no UTF-8 text under the key %q, but perhaps UTF-16; save it as UTF-8", s.namespace, ref.Name, ref.Key)
	}
	return value, secret.ResourceVersion, nil
}

// values gives what a Secret has under some keys, or under all if none is named. Empty values are left out.
func (s secretCache) values(name string, keys ...string) (values map[string]string, err error) {
	secret := refs.Get[*corev1.Secret](s.informer.GetStore(), s.namespace+"/"+name)
	if secret == nil {
		return nil, converge.Errorf(v1alpha1.ReasonSecretNotFound, "Secret %q does not exist in the operator's namespace, %s; create it", name, s.namespace)
	}
	values = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		if len(secret.Data[key]) > 0 && (keys == nil || slices.Contains(keys, key)) && err == nil {
			values[key], _, err = s.value(v1alpha1.SecretKeyReference{Name: name, Key: key})
		}
	}
	if len(values) == 0 {
		return nil, converge.Errorf(v1alpha1.ReasonSecretNotFound, "Secret %s/%s has nothing under %s", s.namespace, name, cmp.Or(strings.Join(keys, " or "), "any key"))
	}
	return values, err
}
