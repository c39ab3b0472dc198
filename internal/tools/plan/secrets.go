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

// missingSecretKeys has an error for each reference to a key that a Secret in the files lacks. A Secret that is in no
// file is taken to be complete. An encrypted one can be checked, since SOPS leaves the keys readable.
func (p *planner) missingSecretKeys(v version) (problems []problem) {
	// The namespace "" stands for the operator's, which the files do not tell.
	check := func(key manifest.Key, field, namespace, name, wanted string) {
		var keys []string
		isInFiles := false
		for secret, held := range v.files.SecretKeys {
			if secret.Name == name && (namespace == "" || secret.Namespace == namespace) {
				keys, isInFiles = append(keys, held...), true
			}
		}
		if isInFiles && wanted != "" && !slices.Contains(keys, wanted) {
			problems = append(problems, problem{
				key: key, at: p.at(key, field), reason: v1alpha1.ReasonSecretNotFound,
				message: fmt.Sprintf("%s: Secret %s has no key %q", field, name, wanted),
				advice:  manifest.Suggest(wanted, slices.Sorted(slices.Values(keys))),
			})
		}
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
