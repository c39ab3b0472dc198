package manual

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestEveryRecipeWorksAsWritten(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	p, err := playground.Start(ctx, playground.Options{ResyncInterval: 5 * time.Second, WithMonitoringCRDs: true, Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Stop()) })
	require.NoError(t, p.Apply(ctx, examples))
	holders := func(team string) (days []string) {
		state := p.Terdut.Snapshot()
		for _, shift := range state.Team(team).Schedule {
			days = append(days, state.Users[slices.IndexFunc(state.Users, func(u faketerdut.User) bool { return u.ID == shift.UserID })].Username)
		}
		return days
	}
	var search []string // as it was before the recipe
	outcomes := map[string]func(){
		"Someone joins": func() {
			assert.Equal(t, append(search[:14], "linus"), holders("search")[:15])
		},
		"A holiday": func() {
			assert.NotContains(t, holders("search")[:10], "ada")
			assert.Equal(t, search[10:], holders("search")[10:])
		},
		"Weekends": func() {
			for i, holder := range holders("platform")[1:] {
				weekday := time.Now().UTC().AddDate(0, 0, i+1).Weekday()
				assert.Equal(t, weekday == time.Saturday || weekday == time.Sunday, holder == "linus", weekday)
			}
		},
		"Working days": func() {
			days := slices.DeleteFunc(holders("platform")[1:], func(holder string) bool { return holder == "linus" })
			assert.Len(t, slices.Compact(slices.Clone(days)), len(days), "nobody has both a Friday and the next Monday")
		},
		"A secondary": func() {
			days, state := slices.Compact(holders("platform")), p.Terdut.Snapshot()
			assert.Equal(t, []faketerdut.Target{{Kind: "user", UserID: state.User(days[1]).ID}}, state.Team("platform").Escalation.Levels[1].Targets)
		},
		"Someone leaving": func() {
			assert.Equal(t, search[:28], holders("search")[:28])
			assert.NotContains(t, holders("search")[28:], "grace")
			assert.Nil(t, p.Terdut.Snapshot().User("dennis"))
		},
	}

	block := regexp.MustCompile("(?s)```sh\n(.*?)```")
	sections := strings.Split(read(t, "docs/recipes.md"), "\n## ")
	preamble := "PATH=$1:$PATH\n" + block.FindStringSubmatch(sections[0])[1]
	for _, section := range sections[1:] {
		title, _, _ := strings.Cut(section, "\n")
		search = holders("search")
		for _, recipe := range block.FindAllStringSubmatch(section, -1) {
			_, err := p.Run(ctx, "", "bash", "-e", "-c", preamble+recipe[1], "recipe", filepath.Dir(p.KubectlPath()))
			require.NoError(t, err, title)
			require.NoError(t, p.AwaitReady(ctx), title)
		}
		if check := outcomes[title]; check != nil {
			check()
			delete(outcomes, title)
		}
	}
	assert.Empty(t, outcomes, "recipes that are gone")
}

func TestTheRecipeForAPullRequestWritesThePlanToTheSummary(t *testing.T) {
	t.Parallel()
	binary, err := sandbox.BuildOperator(t.Context(), sandbox.RaceEnabled())
	require.NoError(t, err)
	var steps []struct{ Run string }
	blocks := readPage(t, "docs/recipes.md").yaml
	require.NoError(t, yaml.Unmarshal([]byte(blocks[slices.IndexFunc(blocks, func(b string) bool { return strings.Contains(b, "GITHUB_STEP_SUMMARY") })]), &steps))

	script := exec.CommandContext(t.Context(), "bash", "-e", "-c", `
		git init -q . && mkdir on-call && echo "$EXAMPLE" > on-call/search.yaml && git add .
		git -c user.name=test -c user.email=test@example.com commit -qm base && git update-ref refs/remotes/origin/main HEAD
		echo "${EXAMPLE/users: \[ada, grace\]/users: [grace, ada]}" > on-call/search.yaml
		`+steps[0].Run)
	script.Dir = t.TempDir()
	summary := filepath.Join(t.TempDir(), "summary.md")
	script.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "RUNNER_TEMP="+t.TempDir(), "GITHUB_BASE_REF=main",
		"GITHUB_STEP_SUMMARY="+summary, "ALLOW_DESTROY=false", "TERDUT_ENDPOINT=", "EXAMPLE="+read(t, examples+"/07-holiday-and-swap.yaml"))
	output, err := script.CombinedOutput()
	require.NoError(t, err, string(output))
	written, err := os.ReadFile(summary)
	require.NoError(t, err)
	assert.Regexp(t, "(?s)0 to add, 1 to change.*```diff\nteam search\n~ +on call .*ada -> grace", string(written))
}
