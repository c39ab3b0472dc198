// Package export writes manifests for what a server holds. Applying them must change nothing on
// the server, so whatever a manifest cannot say exactly is left out with a warning, never rounded.
// It only reads.
package export

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/survey"
)

// Options say what to export, and where it is to be applied.
type Options struct {
	// Namespace is given to the namespaced objects. If it is empty, their manifests have no namespace.
	Namespace string
	// Server is the name of the TerdutServer.
	Server string
	// Teams and TeamIDs limit the export to those teams and their people. A team in TeamIDs gets a manifest with
	// spec.teamID, and without name and members. That works even if the server cannot list teams.
	Teams   []string
	TeamIDs []int64
	// Active writes objects that are not suspended.
	Active bool
}

func (o Options) validate() error {
	if o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		return fmt.Errorf("%q is not a namespace: use at most 63 lower-case letters, digits and '-', such as payments", o.Namespace)
	}
	if len(validation.IsDNS1123Subdomain(o.Server)) > 0 {
		return fmt.Errorf("%q is not the name of a TerdutServer: give its metadata.name, such as default", o.Server)
	}
	if i := slices.IndexFunc(o.TeamIDs, func(id int64) bool { return id < 1 }); i >= 0 {
		return fmt.Errorf("%d is not a team id: give a number from 1", o.TeamIDs[i])
	}
	return nil
}

func (o Options) everything() bool { return len(o.Teams)+len(o.TeamIDs) == 0 }

// Run reads a server and writes its manifests. If a request fails, Run gives no result at all, so that a part of the
// server cannot be mistaken for the whole.
func Run(ctx context.Context, client *terdut.Client, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	today := time.Now().UTC()
	reader := survey.Survey{Client: client, From: today, To: today.AddDate(1, 0, 0)}
	server, err := reader.Server(ctx)
	if err != nil {
		return nil, err
	}
	e := &exporter{Options: options, mentioned: map[int64]bool{}}
	if err := e.chooseUsers(server.Users); err != nil {
		return nil, err
	}
	teams, err := e.chooseTeams(server.Teams)
	if err != nil {
		return nil, err
	}

	var teamFiles []File
	for _, team := range teams {
		if team.holds, err = reader.Team(ctx, team.ID); err != nil {
			return nil, err
		}
		if !team.exists() {
			return nil, fmt.Errorf("the server has no team with id %d", team.ID)
		}
		e.warnOfOmissions(team)
		teamFiles = append(teamFiles, File{"team-" + team.objectName + ".yaml", e.team(team)})
	}

	var files []File
	if e.everything() {
		e.warnOfSchedule("the server-wide schedule", server.Schedule.Value)
		files = append(files, File{"binding.yaml", e.binding()})
	}
	if users := e.userManifests(); users != "" {
		files = append(files, File{"users.yaml", users})
	}
	return &Result{Files: append(files, teamFiles...), Warnings: e.warnings}, nil
}

type exporter struct {
	Options
	// users holds, by id, the users whose names a manifest can hold.
	users map[int64]terdut.User
	// mentioned holds the ids of the users that a team's manifests name.
	mentioned map[int64]bool
	warnings  []string
}

func (e *exporter) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, warning) {
		e.warnings = append(e.warnings, warning)
	}
}

// sortedText joins manifests in the order of their object names.
func sortedText(manifests map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(manifests)) {
		text.WriteString(manifests[name])
	}
	return text.String()
}
