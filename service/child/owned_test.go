package child

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
