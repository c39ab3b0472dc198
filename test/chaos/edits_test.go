package chaos

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// applyEverything fills every slot, the users first so that the others can name them.
func (w *world) applyEverything() {
	for _, s := range allSlots() {
		w.create(s.draft(w))
	}
	w.connect()
	w.changePulses()
	w.liftSuspensions()
}

func (w *world) connect() {
	w.create(w.draftServer())
	for _, namespace := range namespaces {
		w.create(binding(namespace))
	}
	w.rotateKey()
	w.rotateTopics()
}

// deleteEverything does as `kubectl delete -f` would, in any order and without waiting.
func (w *world) deleteEverything() {
	for _, manifest := range shuffled(w, append(manifestsOf[client.Object](w), ownSecret(keySecret), ownSecret(topicSecret))) {
		w.delete(manifest)
	}
}

// change makes one random change to the manifests.
func (w *world) change() {
	w.changeSlot(pick(w, pick(w, slots.users, slots.teams, slots.rules, slots.schedules, slots.switches, slots.switches, slots.sources)...))
}

func (w *world) changeSlot(s slot) {
	manifest, exists := w.manifests[s.name]
	_, isTeam := manifest.(*v1alpha1.TerdutTeam)
	_, isUser := manifest.(*v1alpha1.TerdutUser)
	switch {
	case !exists:
		w.fill(s)
	case s.twin != "" && w.oneIn(2):
		w.delete(manifest)
	case isTeam && s.name != adoptedTeam && w.oneIn(8):
		w.disband(manifest)
	case isUser && w.oneIn(4):
		w.dismiss(manifest)
	case !isTeam && !isUser && s.twin == "" && w.oneIn(3):
		w.delete(manifest)
	default:
		w.update(s.draft(w))
	}
	w.pace(60 * time.Millisecond)
}

// pace lets a random time pass, so that what follows meets the operator at any point of its work.
func (w *world) pace(mean time.Duration) {
	<-time.After(time.Duration(w.random.Int64N(int64(2 * mean))))
}

// fill creates an object, perhaps before its team, unless the last of that name is still being deleted.
func (w *world) fill(s slot) {
	manifest := s.draft(w)
	if w.live(manifest) != nil {
		return
	}
	// The operator could see this object before the team's deletion, and the team would then rightly wait for it.
	if i := slices.IndexFunc(teams, func(t v1alpha1.TeamReference) bool { return t.Name == s.team }); i >= 0 && w.manifests[s.team] == nil {
		if w.live(&v1alpha1.TerdutTeam{ObjectMeta: metav1.ObjectMeta{Namespace: teams[i].Namespace, Name: s.team}}) != nil {
			return
		}
	}
	w.create(manifest)
}

// disband deletes a team and all that refers to it.
func (w *world) disband(team client.Object) {
	doomed := []client.Object{team}
	for _, s := range allSlots() {
		if manifest, exists := w.manifests[s.name]; exists && s.team == team.GetName() {
			doomed = append(doomed, manifest)
		}
	}
	for _, manifest := range shuffled(w, doomed) {
		w.delete(manifest)
	}
}

// dismiss deletes a user, and only then takes them out of the teams, ladders and rotations.
func (w *world) dismiss(user client.Object) {
	w.delete(user)
	for _, s := range shuffled(w, slices.Concat(slots.teams, slots.rules, slots.schedules)) {
		if manifest, exists := w.manifests[s.name]; exists && strings.Contains(w.asJSON(manifest), strconv.Quote(user.GetName())) {
			w.update(s.draft(w))
		}
	}
}

func (w *world) create(manifest client.Object) {
	obj := manifest.DeepCopyObject().(client.Object)
	require.NoError(w.t, w.kube.Create(w.t.Context(), obj))
	manifest.SetUID(obj.GetUID())
	w.manifests[manifest.GetName()] = manifest
	w.did("edit: created", manifest)
}

func (w *world) update(manifest client.Object) {
	for {
		live := w.live(manifest)
		require.NotNil(w.t, live, "%s has vanished", manifest.GetName())
		manifest.SetUID(live.GetUID())
		obj := manifest.DeepCopyObject().(client.Object)
		obj.SetResourceVersion(live.GetResourceVersion())
		obj.SetFinalizers(live.GetFinalizers())
		if err := w.kube.Update(w.t.Context(), obj); !apierrors.IsConflict(err) {
			require.NoError(w.t, err)
			break
		}
	}
	w.manifests[manifest.GetName()] = manifest
	w.did("edit: changed", manifest)
}

func (w *world) delete(manifest client.Object) {
	if w.twinOf(manifest) != nil {
		w.figures.count("deleted one of two twins")
	}
	w.liftSuspension(manifest) // Or the deletion would leave it in Terdut, as it should.
	require.NoError(w.t, w.kube.Delete(w.t.Context(), manifest))
	delete(w.manifests, manifest.GetName())
	w.did("edit: deleted", manifest)
}

func (w *world) liftSuspensions() {
	for _, manifest := range manifestsOf[client.Object](w) {
		w.liftSuspension(manifest)
	}
}

// liftSuspension leaves the manifest as it is, since the model does not read that field.
func (w *world) liftSuspension(manifest client.Object) {
	if strings.Contains(w.asJSON(manifest), `"suspend":true`) {
		obj := manifest.DeepCopyObject().(client.Object)
		require.NoError(w.t, w.kube.Patch(w.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"suspend":null}}`))))
		w.journal.note("lifted the suspension of %s", manifest.GetName())
	}
}

func (w *world) editServer() { w.update(w.draftServer()) }

// unbind takes a namespace's rights away for a moment, by deleting its binding or by narrowing it.
func (w *world) unbind() {
	namespace := pick(w, namespaces...)
	if w.oneIn(2) {
		w.delete(binding(namespace))
		w.pace(200 * time.Millisecond)
		w.create(binding(namespace))
		return
	}
	narrow := binding(namespace)
	narrow.Spec.TeamNames = []v1alpha1.Name{"red*", "blue"}
	w.update(narrow)
	w.pace(200 * time.Millisecond)
	w.update(binding(namespace))
}

func (w *world) rotateKey() {
	key := w.secrets.generate()
	w.terdut.SetAPIKey(key)
	w.storeSecret(keySecret, map[string]string{"api-key": key + "\n"})
}

func (w *world) rotateTopics() {
	for _, username := range append([]string{twinUser}, usernames...) {
		w.topics[username] = w.secrets.generate()
	}
	w.storeSecret(topicSecret, maps.Clone(w.topics))
}

func ownSecret(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: name}}
}

func (w *world) storeSecret(name string, data map[string]string) {
	secret := ownSecret(name)
	secret.StringData = data
	err := w.kube.Update(w.t.Context(), secret)
	if apierrors.IsNotFound(err) {
		err = w.kube.Create(w.t.Context(), secret)
	}
	require.NoError(w.t, err)
	w.did("edit: changed", ownSecret(name))
}

func (w *world) did(what string, manifest client.Object) {
	w.figures.count(what + " a " + kindOf(manifest))
	w.journal.note("%s %s", what, w.asJSON(manifest))
}

func (w *world) asJSON(manifest client.Object) string {
	text, err := json.Marshal(manifest)
	require.NoError(w.t, err)
	return string(text)
}
