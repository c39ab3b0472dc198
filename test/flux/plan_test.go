//go:build flux

package flux

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// pushAsPlanned edits the files and pushes them. Terdut must then lose exactly what `plan` said of the edit, which is
// returned.
func (r teamRepository) pushAsPlanned(edit func()) (losses []string) {
	r.t.Helper()
	old, before := r.tree(), r.team.In(r.t, r.Terdut)
	edit()
	// The first and last days are left out, so that midnight may pass during the test.
	var days []string
	for day := 2; day <= 7; day++ {
		days = append(days, time.Now().UTC().AddDate(0, 0, day).Format(time.DateOnly))
	}
	planned := r.plannedLosses(old, days)

	r.push()
	r.awaitDeletions(r.namespaces...)
	assert.ElementsMatch(r.t, planned, r.lossesSince(before, days),
		"commit %d: the plan, and what Terdut lost", r.commits)
	return planned
}

func (r teamRepository) plannedLosses(old fs.FS, days []string) (losses []string) {
	oldDir, newDir := r.t.TempDir(), r.t.TempDir()
	require.NoError(r.t, os.CopyFS(oldDir, old))
	require.NoError(r.t, os.CopyFS(newDir, r.tree()))
	// A plan that blocks has the exit status 1, and is printed all the same.
	printed, err := r.Run(r.t.Context(), "", r.Binary,
		"plan", "-f", newDir, "--against", oldDir, "--endpoint=", "-o", "json")
	var plan struct {
		Changes []struct{ Action, Resource, Name string }
		Days    []struct{ Date, Now string }
	}
	require.NoError(r.t, json.Unmarshal([]byte(printed), &plan), err)

	for _, change := range plan.Changes {
		switch {
		case change.Action != "delete":
		case change.Resource == "switch" || change.Resource == "member":
			losses = append(losses, change.Resource+" "+change.Name)
		default:
			losses = append(losses, change.Resource)
		}
	}
	for _, day := range plan.Days {
		if day.Now == "" && slices.Contains(days, day.Date) {
			losses = append(losses, "day "+day.Date)
		}
	}
	return losses
}

// lossesSince names what the team no longer has, in the words of plannedLosses.
func (r teamRepository) lossesSince(before *faketerdut.Team, days []string) (losses []string) {
	after := r.team.In(r.t, r.Terdut)
	for _, member := range before.Members {
		if !slices.Contains(after.Members, member) {
			losses = append(losses, "member "+r.Terdut.Snapshot().UserByID(member.UserID).Username)
		}
	}
	for _, sw := range before.Switches {
		if !slices.ContainsFunc(after.Switches, func(kept faketerdut.Switch) bool { return kept.ID == sw.ID }) {
			losses = append(losses, "switch "+sw.Name)
		}
	}
	if len(after.Escalation.Levels) < len(before.Escalation.Levels) {
		losses = append(losses, "ladder")
	}
	for _, shift := range before.Schedule {
		if slices.Contains(days, shift.Date) && !slices.Contains(after.Schedule, shift) {
			losses = append(losses, fmt.Sprint("day ", shift.Date))
		}
	}
	// A source's earlier keys are deleted only minutes later. So a webhook counts as lost once it is no longer
	// the newest.
	if was, now := newestKey(before), newestKey(after); was != "" && was != now {
		losses = append(losses, "webhook")
	}
	return losses
}

func newestKey(team *faketerdut.Team) string {
	if len(team.Integrations) == 0 {
		return ""
	}
	return team.Integrations[len(team.Integrations)-1].Key
}
