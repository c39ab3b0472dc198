package manual

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/playground"
)

func TestEveryRecipeWorksAsWritten(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: 5 * time.Second, WithMonitoringCRDs: true, Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })
	require.NoError(t, p.Apply(ctx, examples))
	follow := func(recipe string) {
		t.Helper()
		_, err := p.Run(ctx, "", "bash", "-e", "-c", "PATH=$1:$PATH\n"+recipe, "recipe", filepath.Dir(p.KubectlPath()))
		require.NoError(t, err)
		require.NoError(t, p.AwaitReady(ctx), recipe)
	}

	var recipes []string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, "docs/recipes.md"), -1) {
		recipes = append(recipes, block[1])
		follow(block[1])
	}

	// Unlike search, the schedule platform was applied without overrides.
	holiday := slices.IndexFunc(recipes, func(recipe string) bool { return strings.Contains(recipe, "patch tdsch search") })
	require.NotEqual(t, -1, holiday, "the holiday's recipe")
	follow(strings.ReplaceAll(recipes[holiday], "tdsch search", "tdsch platform"))
	onCall, err := p.Kubectl(ctx, "", "get", "tdsch", "platform", "-o", "jsonpath={.status.onCall}")
	require.NoError(t, err)
	assert.Equal(t, "grace", onCall)
}
