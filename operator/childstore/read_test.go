package childstore

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/service/child"
)

// ParentsWithWrites counts the parents of whose children the store remembers a write.
func ParentsWithWrites(s child.Store[*corev1.Secret]) int {
	return len(s.(*store[*corev1.Secret]).written)
}

func TestALateDeletionDoesNotHideTheChildThatWasMadeSince(t *testing.T) {
	s := &store[*corev1.Secret]{written: map[string]map[string]string{}}
	parent := child.Parent{Object: &metav1.ObjectMeta{Name: "prometheus"}}
	s.noteWrite(parent, "webhook", "8")
	s.forgetWrite(parent.Key(), "webhook", "7")
	if !s.uncached(parent, nil).Has("webhook") {
		t.Error("the newer child is not read live")
	}

	s.forgetWrite(parent.Key(), "webhook", "9")
	if len(s.written) != 0 {
		t.Errorf("it still remembers %v", s.written)
	}
}
