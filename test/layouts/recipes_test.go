package layouts

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualsRecipesForCI(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/plan.md")
	require.NoError(t, err)
	steps := regexp.MustCompile(`(?m)^ +- (?:run: )?(terdut-operator plan .*)`).FindAllSubmatch(page, -1)
	allow := regexp.MustCompile(`(?m)^git commit .*`).Find(page)
	require.Len(t, steps, 2)

	for _, step := range steps {
		r := newRepository(t, flat)
		r.commit(removeBackup, "Edit")
		r.sh("git clone -q . ../runner")
		job := "cd ../runner; rm -f ../summary; touch ../summary; " +
			"GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=../summary CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main; " +
			string(step[1]) + "; echo status $?; cat ../summary"
		output := r.sh(job)
		assert.Contains(t, output, "status 1")
		assert.Contains(t, output, "Plan-Allow: search/switch/backup")

		r.sh(string(allow) + " && git -C ../runner pull -q")
		output = r.sh(job)
		assert.Contains(t, output, "status 0")
		assert.Contains(t, output, "allowed loss")
	}
}
