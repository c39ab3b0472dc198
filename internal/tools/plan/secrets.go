package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memterdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/service/alertsource"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/user"
)

// assumeSecrets makes up the Secrets that the objects read. A user's topic is the one that the real Terdut holds, if
// that is known. Otherwise each reference gets a topic of its own, so that an edit of the reference shows as a change.
func (p *planner) assumeSecrets() error {
	secrets := map[manifest.Key]*corev1.Secret{}
	put := func(namespace string, ref v1alpha1.SecretKeyReference, value string) {
		key := manifest.Key{Kind: "Secret", Namespace: namespace, Name: ref.Name}
		secrets[key] = cmp.Or(secrets[key], &corev1.Secret{Data: map[string][]byte{}})
		if secrets[key].Data[ref.Key] == nil {
			secrets[key].Data[ref.Key] = []byte(value)
		}
	}
	put(simulate.Namespace, v1alpha1.SecretKeyReference{Name: placeholder, Key: placeholder}, placeholder)

	held := map[string]string{}
	for _, u := range cmp.Or(p.servers.stores[p.servers.live], &memterdut.Store{}).Users {
		held[strings.ToLower(u.Username)] = u.NtfyTopic
	}
	for _, obj := range each[*v1alpha1.TerdutUser](p.was, p.is) {
		username := strings.ToLower(user.Name(obj))
		if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
			put(simulate.Namespace, *ref, cmp.Or(held[username], converge.Digest(ref.Name+"/"+ref.Key)))
			delete(held, username) // If the new files refer to another key, the topic changes.
		}
	}

	for key, obj := range each[*v1alpha1.TerdutAlertSource](p.was, p.is) {
		if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
			put(key.Namespace, *ref, "http://"+placeholder+"/api/integrations/"+placeholder+"/alertmanager")
		}
	}
	// A source writes its own Secret, and would refuse one that is there already.
	for key, obj := range each[*v1alpha1.TerdutAlertSource](p.was, p.is) {
		delete(secrets, manifest.Key{Kind: "Secret", Namespace: key.Namespace, Name: alertsource.SecretName(obj)})
	}
	for key, secret := range secrets {
		if err := p.cluster.add(key, secret); err != nil {
			return err
		}
	}
	return nil
}

// keysOfSecret gives the keys of a Secret in some files. The namespace "" stands for the operator's, which the files do
// not tell. An encrypted Secret has keys too, since SOPS leaves them readable.
func keysOfSecret(files *manifest.Set, namespace, name string) (keys []string, isInFiles bool) {
	for secret, held := range files.SecretKeys {
		if secret.Name == name && (namespace == "" || secret.Namespace == namespace) {
			keys, isInFiles = append(keys, held...), true
		}
	}
	return keys, isInFiles
}

// missingSecretKeys has an error for each reference to a key that a Secret in the files lacks, or to a Secret that the
// edit removes. A Secret that is in neither version is taken to be complete.
func (p *planner) missingSecretKeys(v version) (problems []problem) {
	check := func(key manifest.Key, field, namespace, name, wanted string) {
		keys, isInFiles := keysOfSecret(v.files, namespace, name)
		oldKeys, _ := keysOfSecret(p.was.files, namespace, name)
		found := problem{key: key, reason: v1alpha1.ReasonSecretNotFound}
		switch {
		case isInFiles && wanted != "" && !slices.Contains(keys, wanted):
			found.message = fmt.Sprintf("%s: Secret %s has no key %q", field, name, wanted)
			found.advice = manifest.Suggest(wanted, slices.Sorted(slices.Values(keys)))
		case !isInFiles && slices.Contains(oldKeys, wanted):
			found.message = fmt.Sprintf("%s: it still refers to Secret %s, which this edit removes", field, name)
		default:
			return
		}
		found.at = p.at(key, field)
		problems = append(problems, found)
	}
	for key, obj := range each[*v1alpha1.TerdutUser](v) {
		if ref := obj.Spec.NtfyTopicSecretRef; ref != nil {
			check(key, "spec.ntfyTopicSecretRef", "", ref.Name, ref.Key)
		}
	}
	for key, obj := range each[*v1alpha1.TerdutServer](v) {
		check(key, "spec.apiKeySecretRef", "", obj.Spec.APIKeySecretRef.Name, obj.Spec.APIKeySecretRef.Key)
	}
	for key, obj := range each[*v1alpha1.TerdutAlertSource](v) {
		if ref := obj.Spec.ExistingURLSecretRef; ref != nil {
			check(key, "spec.existingURLSecretRef", key.Namespace, ref.Name, ref.Key)
		}
	}
	return problems
}
