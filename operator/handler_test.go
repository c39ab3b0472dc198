package operator

import (
	"slices"
	"testing"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/controllertest"
)

func TestTheHandlerGoesByDeletionAndFinalizerAndKeepsOtherFinalizers(t *testing.T) {
	for name, test := range map[string]struct {
		object       edits
		steps        string
		hasFinalizer bool
	}{
		"new":                           {nil, "finalizer Ensure status", true},
		"with the finalizer":            {edits{withFinalizer}, "Ensure status", true},
		"deleted with the finalizer":    {edits{applied, deleted}, "Delete finalizer", false},
		"deleted without the finalizer": {edits{deleted}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, func(t *testing.T, c *cluster) {
				c.switches.Put(newSwitch("backup", append(edits{heldByOther}, test.object...)...))
				c.start()
				c.wantSteps("backup", test.steps)
				want := newSwitch("backup", heldByOther)
				if test.hasFinalizer {
					withFinalizer(want)
				}
				if got := c.switches.Stored("backup").Finalizers; !slices.Equal(got, want.Finalizers) {
					t.Errorf("the finalizers are %v, want %v", got, want.Finalizers)
				}
			})
		})
	}
}

func TestNoServiceIsCalledUntilTheFinalizerIsStored(t *testing.T) {
	withCluster(t, func(t *testing.T, c *cluster) {
		c.switches.Put(newSwitch("backup"))
		c.fail("backup", controllertest.Finalizer, errDown)
		c.start()
		if steps := c.stepsOf("backup"); !slices.Equal(slices.Compact(slices.Clone(steps)), []string{controllertest.Finalizer}) {
			t.Errorf("the steps are %q, want only attempts to add the finalizer", steps)
		}

		c.fail("backup", controllertest.Finalizer, nil)
		c.pass(time.Second)
		c.wantReason("backup", v1alpha1.ReasonApplied)
	})
}
