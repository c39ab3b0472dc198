package prove

import "testing"

// TestEachStoryWithoutAFault is the part of this package that is quick enough for `make test`.
func TestEachStoryWithoutAFault(t *testing.T) {
	for _, s := range stories() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			open(t, s).tell(t, 0, "")
		})
	}
}
