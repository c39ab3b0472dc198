package childstore_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

type fixture struct {
	*testing.T
	cluster *servicetest.Cluster
	kind    *child.Kind[*corev1.Secret]
}

func newParent() child.Parent {
	return child.Parent{Object: &metav1.ObjectMeta{Namespace: servicetest.Namespace, Name: "prometheus", UID: "1"}, Kind: "TerdutAlertSource"}
}

func newFixture(t *testing.T, intercept answers) fixture {
	cluster := servicetest.NewCluster(t, newParent())
	cluster.Intercept = intercept
	return fixture{t, cluster, newKind(cluster)}
}

func newKind(cluster *servicetest.Cluster) *child.Kind[*corev1.Secret] {
	return child.NewKind(cluster.Stores().Secrets, &corev1.Secret{}, func(to, from *corev1.Secret) { to.Data = from.Data })
}

// ensure gives the child a name, and expects exactly these writes.
func (f fixture) ensure(name string, writes ...string) {
	f.Helper()
	owned, err := f.kind.Find(f.Context(), newParent(), name, true)
	servicetest.Equal(f, "Find", err, nil)
	for _, step := range owned.Ensure(&corev1.Secret{Data: map[string][]byte{"url": []byte("ours")}}) {
		servicetest.Equal(f, step.Subject, step.Write(f.Context()), nil)
	}
	f.cluster.Wrote(writes...)
}

func (f fixture) conflicts(name string) {
	f.Helper()
	_, err := f.kind.Find(f.Context(), newParent(), name, true)
	if err == nil || converge.Classify(err).Reason != v1alpha1.ReasonConflict {
		f.Fatalf("got %v, want a Conflict", err)
	}
}

func TestAChildIsWrittenOnlyOnADifference(t *testing.T) {
	f := newFixture(t, nil)
	f.ensure("a", "POST Secret/a")
	servicetest.Edit(f.cluster, "Secret/a", func(s *corev1.Secret) { s.Labels["theirs"] = "x" })
	f.ensure("a")
	servicetest.Edit(f.cluster, "Secret/a", func(s *corev1.Secret) { s.Data = nil })
	f.ensure("a", "PUT Secret/a")
}

func TestARenameCreatesBeforeItDeletesAndSurvivesACrashInBetween(t *testing.T) {
	f := newFixture(t, nil)
	f.ensure("old", "POST Secret/old")
	var old corev1.Secret
	servicetest.Edit(f.cluster, "Secret/old", func(s *corev1.Secret) { s.DeepCopyInto(&old) })
	f.ensure("new", "POST Secret/new", "DELETE Secret/old")
	f.ensure("new")

	servicetest.Edit(f.cluster, "Secret/old", func(s *corev1.Secret) { old.DeepCopyInto(s) })
	f.kind = newKind(f.cluster)
	f.ensure("new", "DELETE Secret/old")
}

func TestANamesakeThatIsNotOursIsLeftAlone(t *testing.T) {
	f := newFixture(t, nil)
	servicetest.Edit(f.cluster, "Secret/theirs", func(*corev1.Secret) {})
	f.conflicts("theirs")
	f.ensure("a", "POST Secret/a")
	f.conflicts("theirs")
}

func TestAChildThatLostItsLabelsIsStillOurs(t *testing.T) {
	f := newFixture(t, nil)
	f.ensure("a", "POST Secret/a")
	servicetest.Edit(f.cluster, "Secret/a", func(s *corev1.Secret) { s.Labels, s.OwnerReferences = nil, nil })
	f.ensure("a", "PUT Secret/a")
}
