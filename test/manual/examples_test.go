package manual

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

const (
	examples     = "manifests/examples"
	firstExample = examples + "/01-first-switch.yaml"
)

func TestEveryExampleBecomesReady(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	p, err := playground.Start(ctx, playground.Options{
		ResyncInterval: playground.DevResync, WithMonitoringCRDs: true, Progress: io.Discard,
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })

	require.NoError(t, p.Apply(ctx, firstExample))
	require.NotNil(t, p.Terdut.Snapshot().Team("platform").Switch("default/prometheus"),
		"the first example alone gives a switch")
	_, err = p.Kubectl(ctx, "", "wait", "--for=condition=Active", "--timeout", playground.Patience.String(),
		"terdutteam/platform")
	require.NoError(t, err, "and someone to page")
	for _, file := range glob(t, examples+"/*.yaml") {
		require.NoError(t, p.Apply(ctx, file), file)
	}

	t.Run("they cover every kind, and each kind has a page", func(t *testing.T) {
		objects, err := p.Objects(ctx)
		require.NoError(t, err)
		pages := map[string]bool{}
		for _, obj := range objects {
			pages["docs/kinds/"+strings.ToLower(obj.Kind)+".md"] = true
		}
		assert.Len(t, pages, len(glob(t, "manifests/crds/*.yaml")))
		assert.ElementsMatch(t, glob(t, "docs/kinds/*.md"), slices.Collect(maps.Keys(pages)))
	})

	t.Run("everyone in them can be paged", func(t *testing.T) {
		kindsThatPage := []string{"TerdutTeam", "TerdutSchedule", "TerdutEscalationRule"}
		assert.NoError(t, p.Await(ctx, func() error {
			objects, err := p.Objects(ctx)
			for _, obj := range objects {
				// The schedule of the team fleet stands in another cluster.
				if slices.Contains(kindsThatPage, obj.Kind) && obj.Name != "fleet" {
					err = errors.Join(err, obj.Holds(v1alpha1.ConditionActive))
				}
			}
			return err
		}))
	})

	t.Run("a copy for another team becomes Ready", func(t *testing.T) {
		for team, numbers := range teamExamples {
			_, err := p.Kubectl(ctx, copyFor(t, team, numbers), "apply", "--validate=strict", "-f", "-")
			require.NoError(t, err, team)
		}
		require.NoError(t, p.AwaitReady(ctx))
		for team := range teamExamples {
			if team != "existing" { // That example makes no team.
				assert.NotNil(t, p.Terdut.Snapshot().Team("other-"+team), team)
			}
		}
	})

	t.Run("no file undoes another", func(t *testing.T) {
		difference, err := p.Kubectl(ctx, "", "diff", "-f", examples)
		assert.NoError(t, err, difference)
	})

	t.Run("deleting them all at once finishes", func(t *testing.T) {
		_, err := p.Kubectl(ctx, "", "delete", "--wait=false", "-f", examples)
		require.NoError(t, err)
		for team, numbers := range teamExamples {
			copied := copyFor(t, team, numbers)
			_, err := p.Kubectl(ctx, copied, "delete", "--wait=false", "--ignore-not-found", "-f", "-")
			require.NoError(t, err, team)
		}
		assert.NoError(t, p.Await(ctx, func() error {
			left, err := p.Objects(ctx)
			for _, obj := range left {
				// It takes a controller to delete an orphaned child with its namespace, and to act on the
				// finalizer orphan.
				waitsForOperator := obj.DeletionTimestamp != nil && !slices.Equal(obj.Finalizers, []string{"orphan"})
				if p.HasControllers || waitsForOperator {
					why := obj.Holds(v1alpha1.ConditionReady)
					err = errors.Join(err, fmt.Errorf("%s %s is still there: %w", obj.Kind, obj.Name, why))
				}
			}
			return err
		}))
	})
}

// A day in the past stays there, so what the examples do today they will always do.
func TestNoExampleDependsOnTheCalendar(t *testing.T) {
	date := regexp.MustCompile(`\d{4}-\d\d-\d\d`)
	for _, file := range glob(t, examples+"/*.yaml") {
		for _, day := range date.FindAllString(read(t, file), -1) {
			assert.Less(t, day, time.Now().UTC().Format(time.DateOnly), file)
		}
	}
}
