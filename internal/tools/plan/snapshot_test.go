package plan

import (
	"testing"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

func TestEveryKindThatWritesToTerdutIsInTheSnapshot(t *testing.T) {
	for _, kind := range v1alpha1.Kinds {
		if kind.Name != refs.KindServer && kind.Name != refs.KindBinding && resourceOf[kind.Name] == "" {
			t.Errorf("snapshot.go has no resource for %s, so a plan would pass its deletion", kind.Name)
		}
	}
}
