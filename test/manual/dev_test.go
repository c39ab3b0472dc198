package manual

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/playground"
)

// makeDev starts what `make dev` does, and opens the second terminal.
func makeDev(t *testing.T) (*playground.Dev, *terminal) {
	t.Helper()
	dev, err := playground.StartDev(t.Context(), io.Discard)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Stop()) })
	term := newTerminal(t, dev.Cluster)
	term.run(strings.Join(dev.Exports, "\n"))
	return dev, term
}

func TestTheReadmesManifestGivesTheTableShown(t *testing.T) {
	t.Parallel()
	dev, term := makeDev(t)
	readme := readPage(t, "README.md")
	apply := func(namespace, manifest string) {
		_, err := dev.Kubectl(t.Context(), manifest, "apply", "--validate=strict", "--namespace", namespace, "-f", "-")
		require.NoError(t, err)
		require.NoError(t, dev.AwaitReady(t.Context()))
	}

	apply("default", readme.yaml[0])
	term.run(`curl "$TERDUT_WEBHOOK_URL" -sd '{"alerts":[{"status":"firing","labels":{"alertname":"Watchdog"}}]}'
		kubectl wait --for=condition=Active tddms/prometheus --timeout=2m`)
	console := slices.IndexFunc(readme.fenced, func(block fencedBlock) bool { return block.language == "console" })
	command, shown, _ := strings.Cut(strings.TrimPrefix(readme.fenced[console].text, "$ "), "\n")
	assertShown(t, shown, term.run(command))

	t.Log("It needs none of the examples: it also becomes Ready in an empty namespace, with a team of its own.")
	term.run("kubectl create namespace empty")
	apply("empty", strings.ReplaceAll(readme.yaml[0], "platform", "other"))
	assert.NotNil(t, dev.Terdut.Snapshot().Team("other").Switch("empty/prometheus"))
}

func TestTheTourWorksAsWritten(t *testing.T) {
	t.Parallel()
	dev, term := makeDev(t)

	var fired faketerdut.Incident
	term.follow("docs/tour.md", func(commands string) string {
		// The reader watches the switch fire before they go on to make a repository.
		if strings.Contains(commands, "git init") {
			require.NoError(t, dev.Await(t.Context(), func() error {
				for _, fired = range dev.Terdut.Snapshot().Incidents {
					if fired.Title == "No heartbeat: default/prometheus" {
						return nil
					}
				}
				return errors.New("the switch has not fired")
			}))
		}
		return commands
	})

	require.NotEmpty(t, fired.Pages)
	assert.Equal(t, "ada", fired.Pages[0].Username)
	assert.Contains(t, fired.Pages,
		faketerdut.Page{Step: 1, After: 5 * time.Minute, Username: "grace", Topic: "grace-pages"})

	require.NoError(t, dev.AwaitReady(t.Context()))
	state := dev.Terdut.Snapshot()
	days := state.Team("checkout").Schedule
	// Any three weeks of the old rotation had a turn of hers.
	for _, day := range days[len(days)-21:] {
		assert.NotEqual(t, state.User("grace").ID, day.UserID, day)
	}

	term.run(`kubectl apply -f "$EXAMPLES"`)
	assert.NoError(t, dev.AwaitReady(t.Context()), "the other examples apply after the tour")
}
