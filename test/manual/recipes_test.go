package manual

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/internal/tools/plan"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

const recipesPage = "docs/recipes.md"

var updateRecipes = flag.Bool("update-recipes", false, "write today's plans into "+recipesPage)

// The page says on which days its edits are made. Only a leaver's recipe has a second edit.
var recipeDays = []time.Time{
	time.Date(2027, 1, 6, 9, 0, 0, 0, time.UTC),
	time.Date(2027, 1, 18, 9, 0, 0, 0, time.UTC),
}

// recipeEdit is one diff of the page, and the plan that is printed below it.
type recipeEdit struct {
	title, diff, plan string
	before, after     string
	day               time.Time
}

// recipeEdits applies each section's diffs, one after the other, to the manifest at the top of the page.
func recipeEdits(t *testing.T) (edits []recipeEdit) {
	t.Helper()
	page, base := read(t, recipesPage), readPage(t, recipesPage).yaml[0]
	diffAndPlan := regexp.MustCompile("(?s)```diff\n(.*?)```\n\n```text\n(.*?)```")
	for section := range strings.SplitSeq(page, "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		before := base
		for i, blocks := range diffAndPlan.FindAllStringSubmatch(section, -1) {
			after := applyDiff(t, before, blocks[1])
			edits = append(edits, recipeEdit{title, blocks[1], blocks[2], before, after, recipeDays[i]})
			before = after
		}
	}
	require.Len(t, edits, strings.Count(page, "```diff"), "every diff needs its plan")
	return edits
}

// applyDiff finds each hunk by its text, since the page's diffs have no line numbers.
func applyDiff(t *testing.T, text, diff string) string {
	t.Helper()
	for _, hunk := range regexp.MustCompile("(?m)^@@.*\n").Split(diff, -1)[1:] {
		var before, after strings.Builder
		for line := range strings.Lines(hunk) {
			if line[0] != '+' {
				before.WriteString(line[1:])
			}
			if line[0] != '-' {
				after.WriteString(line[1:])
			}
		}
		require.Equal(t, 1, strings.Count(text, before.String()), "the places that this hunk fits:\n%s", hunk)
		text = strings.Replace(text, before.String(), after.String(), 1)
	}
	return text
}

func TestEveryRecipeLeadsToThePlanThatItShows(t *testing.T) {
	parse := func(text string) *manifest.Set {
		file, err := manifest.Parse("on-call/payments.yaml", text, "default")
		require.NoError(t, err)
		return manifest.NewSet(file)
	}
	page := read(t, recipesPage)
	for _, edit := range recipeEdits(t) {
		in := plan.Input{New: parse(edit.after), Old: parse(edit.before), Now: edit.day, DefaultNamespace: "default"}
		report, err := plan.Make(t.Context(), in)
		require.NoError(t, err, edit.title)
		deletesAUser := strings.Contains(edit.diff, "\n-kind: TerdutUser")
		assert.Equal(t, deletesAUser, report.Blocked(), "whether the plan of %q is blocked", edit.title)

		printed, _, _ := strings.Cut(report.Text(), "\nAssumed to exist elsewhere: ")
		if *updateRecipes {
			above := edit.diff + "```\n\n```text\n"
			page = strings.Replace(page, above+edit.plan, above+printed, 1)
		} else {
			assert.Equal(t, printed, edit.plan, "%s: if the new plan is right, run with -update-recipes", edit.title)
		}
	}
	if *updateRecipes {
		require.NoError(t, os.WriteFile(filepath.Join(root, recipesPage), []byte(page), 0o644))
	}
}

func TestTheRecipesWorkInACluster(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	options := playground.Options{ResyncInterval: 5 * time.Second, WithMonitoringCRDs: true, Progress: io.Discard}
	p, err := playground.Start(ctx, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })
	require.NoError(t, p.Apply(ctx, examples))

	for _, edit := range recipeEdits(t) {
		_, err := p.Kubectl(ctx, edit.after, "apply", "--dry-run=server", "--validate=strict", "-f", "-")
		assert.NoError(t, err, edit.title)
	}

	get := func(namespace, object, path string) string {
		value, err := p.Kubectl(ctx, "", "get", "-n", namespace, object, "-o", "jsonpath={"+path+"}")
		require.NoError(t, err)
		return value
	}
	for _, script := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(t, recipesPage), -1) {
		_, err := p.Run(ctx, "", "bash", "-e", "-c",
			"PATH=$1:$PATH\n"+script[1], "recipe", filepath.Dir(p.KubectlPath()))
		require.NoError(t, err, script[1])
		require.NoError(t, p.AwaitReady(ctx), script[1])
	}
	assert.Equal(t, "linus", get("payments", "terdutschedule/payments", ".spec.overrides[0].username"))
	assert.Equal(t, "linus", get("payments", "terdutschedule/payments", ".status.onCall"))
	pauseEnd, err := time.Parse(time.RFC3339, get("default", "tddms/storage", ".status.lastApplied.pause.until"))
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(4*time.Hour), pauseEnd, 30*time.Minute)
}
