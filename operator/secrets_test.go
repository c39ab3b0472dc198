package operator

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

func TestASecretsValueIsItsTextHoweverItWasSaved(t *testing.T) {
	for name, c := range map[string]struct{ namespace, key, data, problem string }{
		"plain":                 {"own", "api-key", "k3y", ""},
		"with echo's newline":   {"own", "api-key", " k3y\r\n", ""},
		"UTF-8 with a mark":     {"own", "api-key", "\xef\xbb\xbfk3y", ""},
		"UTF-16, little-endian": {"own", "api-key", "\xff\xfek\x003\x00y\x00\r\x00\n\x00", ""},
		"UTF-16, big-endian":    {"own", "api-key", "\xfe\xff\x00k\x003\x00y", ""},
		"UTF-16 with no mark":   {"own", "api-key", "k\x003\x00y\x00", "no UTF-8 text"},
		"not text":              {"own", "api-key", "k3y\xff", "no UTF-8 text"},
		"blank":                 {"own", "api-key", "\n", "nothing under the key"},
		"under another key":     {"own", "token", "k3y", "nothing under the key"},
		"in another namespace":  {"other", "api-key", "k3y", "does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			informer := cache.NewSharedIndexInformer(&cache.ListWatch{}, &corev1.Secret{}, 0, cache.Indexers{})
			meta := metav1.ObjectMeta{Namespace: c.namespace, Name: "terdut", ResourceVersion: "7"}
			_ = informer.GetStore().Add(&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{c.key: []byte(c.data)}})
			secrets := secretCache{namespace: "own", informer: cache.NewTypedSharedIndexInformer[*corev1.Secret](informer)}
			value, version, err := secrets.value(v1alpha1.SecretKeyReference{Name: "terdut", Key: "api-key"})
			switch {
			case c.problem == "":
				if err != nil || value != "k3y" || version != "7" {
					t.Errorf("got %q at version %q, and %v; want k3y at the Secret's version", value, version, err)
				}
			case err == nil || converge.Classify(err).Reason != v1alpha1.ReasonSecretNotFound || !strings.Contains(err.Error(), c.problem):
				t.Errorf("got %q and %v, want SecretNotFound with %q", value, err, c.problem)
			case strings.Contains(value+err.Error(), "k3y"):
				t.Errorf("the value shows beside the error %v", err)
			}
		})
	}
}
