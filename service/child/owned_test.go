package child

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/internal/servicetest"
)

type fixture struct {
	*testing.T
	cluster *servicetest.Cluster
	kind    *Kind[*corev1.Secret]
}

func newFixture(t *testing.T, intercept answers) fixture {
	cluster := servicetest.NewCluster(t, "Secret")
	if intercept != nil {
		cluster.HTTP.Transport = intercept
	}
	return fixture{t, cluster, newKind(t, cluster)}
}

func newKind(t *testing.T, cluster *servicetest.Cluster) *Kind[*corev1.Secret] {
	kind, err := NewKind(Cluster{Config: cluster.Config, HTTP: cluster.HTTP, NewWatchContext: cluster.NewWatchContext, Changed: func(string) {}}, Type[*corev1.Secret]{
		Kind: "Secret", Resource: corev1.SchemeGroupVersion.WithResource("secrets"), Empty: &corev1.Secret{}, EmptyList: &corev1.SecretList{},
		SetContent: func(to, from *corev1.Secret) { to.Data = from.Data },
	})
	servicetest.Equal(t, "NewKind", err, nil)
	return kind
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
	f.ensure("new", "POST Secret/new", "DELETE Secret/old")
	f.ensure("new")

	servicetest.Edit(f.cluster, "Secret/old", func(s *corev1.Secret) {
		s.Namespace = "pay"
		newParent().mark(s, nil)
	})
	f.kind = newKind(t, f.cluster)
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

func TestOnlyARenameExplainsTwoChildren(t *testing.T) {
	secret := func(name, replaces string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{annotationReplaces: replaces}}}
	}
	old, renamed, copied := secret("old", ""), secret("new", "old"), secret("copy", "")
	for name, c := range map[string]struct {
		found    []*corev1.Secret
		want     *corev1.Secret
		conflict bool
	}{
		"none":                {},
		"one":                 {found: []*corev1.Secret{renamed}, want: renamed},
		"a rename":            {found: []*corev1.Secret{old, renamed}, want: old},
		"a rename, reversed":  {found: []*corev1.Secret{renamed, old}, want: old},
		"a copy":              {found: []*corev1.Secret{old, copied}, conflict: true},
		"a rename and a copy": {found: []*corev1.Secret{old, renamed, copied}, conflict: true},
	} {
		if got, err := new(Kind[*corev1.Secret]).only(c.found); got != c.want || (err != nil) != c.conflict {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
}

func TestALateDeletionDoesNotHideTheChildThatWasMadeSince(t *testing.T) {
	f, parent := newFixture(t, nil), newParent()
	f.kind.noteWrite(parent, "webhook", "8")
	f.kind.forgetWrite(parent.Key(), "webhook", "7")
	servicetest.Equal(t, "whether the newer child is read live", f.kind.uncached(parent, nil).Has("webhook"), true)

	f.kind.forgetWrite(parent.Key(), "webhook", "9")
	servicetest.Equal(t, "the parents with writes", len(f.kind.written), 0)
}
