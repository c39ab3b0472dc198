package memcluster_test

import (
	"slices"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
)

const team = `{kind: TerdutTeam, metadata: {namespace: a, name: ops, finalizers: [hold]}, spec: {name: one}}`

var teamKey = memcluster.Key{Kind: "TerdutTeam", Namespace: "a", Name: "ops"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func apply(t *testing.T, c *memcluster.Cluster, manifest string) {
	t.Helper()
	obj := &memcluster.Object{}
	must(t, yaml.Unmarshal([]byte(manifest), obj))
	must(t, c.Apply(obj))
}

func release(t *testing.T, c *memcluster.Cluster) {
	t.Helper()
	teams := versioned.NewForConfigOrDie(c.Config()).TerdutV1alpha1().TerdutTeams("a")
	_, err := teams.Patch(t.Context(), "ops", types.MergePatchType, []byte(`{"metadata":{"finalizers":[]}}`), metav1.PatchOptions{})
	must(t, err)
}

func TestSpecAndStatusAreWrittenApart(t *testing.T) {
	c := memcluster.New(func(obj *memcluster.Object) {
		_ = unstructured.SetNestedField(obj.Object, "Orphan", "spec", "deletionPolicy")
	})
	apply(t, c, team)
	teams := versioned.NewForConfigOrDie(c.Config()).TerdutV1alpha1().TerdutTeams("a")
	first, err := teams.Get(t.Context(), "ops", metav1.GetOptions{})
	must(t, err)

	first.Spec.Name, first.Status.ObservedGeneration = "two", 1
	second, err := teams.UpdateStatus(t.Context(), first, metav1.UpdateOptions{})
	must(t, err)
	if second.Spec.Name != "one" || second.Spec.DeletionPolicy != "Orphan" || second.Generation != 1 || second.Status.ObservedGeneration != 1 {
		t.Errorf("after a status write: %+v", second)
	}
	if _, err := teams.Update(t.Context(), first, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
		t.Errorf("writing over a newer version: %v", err)
	}

	second.Spec.Name, second.Status.ObservedGeneration = "two", 7
	third, err := teams.Update(t.Context(), second, metav1.UpdateOptions{})
	must(t, err)
	if third.Spec.Name != "two" || third.Generation != 2 || third.Status.ObservedGeneration != 1 {
		t.Errorf("after an update: %+v", third)
	}
	same, err := teams.Update(t.Context(), third, metav1.UpdateOptions{})
	if err != nil || same.ResourceVersion != third.ResourceVersion {
		t.Errorf("an update that changes nothing gave version %s after %s: %v", same.ResourceVersion, third.ResourceVersion, err)
	}
}

func TestOwnedObjectsGoWithTheirOwner(t *testing.T) {
	for propagation, outlivesTheRequest := range map[metav1.DeletionPropagation]bool{"Background": true, "Foreground": false} {
		c := memcluster.New(nil)
		apply(t, c, team)
		apply(t, c, `{kind: Secret, metadata: {namespace: a, name: key, ownerReferences: [{kind: TerdutTeam, name: ops, uid: `+string(c.Get(teamKey).GetUID())+`}]}}`)
		c.Delete(teamKey, propagation)
		if c.Get(teamKey).GetDeletionTimestamp() == nil || (len(c.List("Secret")) == 1) != outlivesTheRequest {
			t.Errorf("%s: the owner is %v, and the Secrets are %v", propagation, c.Get(teamKey), c.List("Secret"))
		}
		release(t, c)
		if c.Get(teamKey) != nil || len(c.List("Secret")) > 0 {
			t.Errorf("%s: the owner or its Secret is left", propagation)
		}
	}
}

func TestANamespaceOrCRDTerminatesUntilItIsEmpty(t *testing.T) {
	for _, container := range []memcluster.Key{{Kind: memcluster.Namespace, Name: "a"}, {Kind: memcluster.CRD, Name: "terdutteams.terdut.ryuvia.com"}} {
		c := memcluster.New(nil)
		apply(t, c, team)
		c.Delete(container, metav1.DeletePropagationBackground)
		resource := c.Get(container).GroupVersionKind().GroupVersion().WithResource(map[string]string{memcluster.Namespace: "namespaces", memcluster.CRD: "customresourcedefinitions"}[container.Kind])
		seen, err := metadata.NewForConfigOrDie(c.Config()).Resource(resource).Get(t.Context(), container.Name, metav1.GetOptions{})
		must(t, err)
		other := c.Get(teamKey).DeepCopy()
		other.SetName("other")
		if err := c.Apply(other); seen.DeletionTimestamp == nil || c.Get(teamKey).GetDeletionTimestamp() == nil || !apierrors.IsForbidden(err) {
			t.Errorf("%s or its team is not terminating; a create gave %v", container.Kind, err)
		}
		release(t, c)
		if c.Get(container) != nil {
			t.Errorf("the %s is left", container.Kind)
		}
	}
}

func TestAnInformerSeesWhatItSelects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := memcluster.New(nil)
		apply(t, c, `{kind: Secret, metadata: {namespace: a, name: early, labels: {ours: "yes"}}, stringData: {k: v}}`)
		ours := cache.NewFilteredListWatchFromClient(corev1client.NewForConfigOrDie(c.Config()).RESTClient(), "secrets", "a", func(options *metav1.ListOptions) {
			options.LabelSelector, options.FieldSelector = "ours=yes", "type!=helm"
		})
		informer := cache.NewSharedInformer(ours, &corev1.Secret{}, 0)
		go informer.RunWithContext(t.Context())
		sees := func(want ...string) {
			t.Helper()
			synctest.Wait()
			if got := slices.Sorted(slices.Values(informer.GetStore().ListKeys())); !slices.Equal(got, want) {
				t.Fatalf("the informer has %v, want %v", got, want)
			}
		}
		sees("a/early")
		apply(t, c, `{kind: Secret, metadata: {namespace: a, name: late, labels: {ours: "yes"}}}`)
		apply(t, c, `{kind: Secret, metadata: {namespace: b, name: elsewhere, labels: {ours: "yes"}}}`)
		apply(t, c, `{kind: Secret, metadata: {namespace: a, name: release, labels: {ours: "yes"}}, type: helm}`)
		sees("a/early", "a/late")
		apply(t, c, `{kind: Secret, metadata: {namespace: a, name: early}}`)
		c.Delete(memcluster.Key{Kind: "Secret", Namespace: "a", Name: "late"}, metav1.DeletePropagationBackground)
		sees()
	})
}
