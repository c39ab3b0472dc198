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

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Options say what to export, and where it is to be applied.
type Options struct {
	// Namespace is that of the namespaced objects. If it is empty, they name none.
	Namespace string
	// Server is the name of the TerdutServer.
	Server string
	// Teams and TeamIDs limit the export to those teams and their people. A team that is given by
	// id is only referred to, which also works where teams cannot be listed.
	Teams   []string
	TeamIDs []int64
	// Active leaves out the suspension.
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

// Result is the same whenever the server holds the same.
type Result struct {
	Files []File
	// Warnings say what was left out. Text from the server is quoted in them.
	Warnings []string
}

// File is the manifests that belong together. Each starts with ---, so files can be concatenated.
type File struct {
	Name string
	YAML string
}

// Run reads a server. It gives no result after a failure that may pass, lest a part be taken for
// the whole.
func Run(ctx context.Context, client *terdut.Client, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	e := &exporter{Options: options, client: client, mentioned: map[int64]bool{}}
	if err := e.readUsers(ctx); err != nil {
		return nil, err
	}
	teams, err := e.chooseTeams(ctx)
	if err != nil {
		return nil, err
	}

	var teamFiles []File
	for _, team := range teams {
		if err := e.readTeam(ctx, &team); err != nil {
			return nil, err
		}
		teamFiles = append(teamFiles, File{"team-" + team.objectName + ".yaml", e.team(team)})
	}

	var files []File
	if e.everything() {
		if err := e.warnOfSchedule(ctx, terdut.ServerWide, "the server-wide schedule"); err != nil {
			return nil, err
		}
		files = append(files, File{"binding.yaml", e.binding()})
	}
	if users := e.userManifests(); users != "" {
		files = append(files, File{"users.yaml", users})
	}
	return &Result{Files: append(files, teamFiles...), Warnings: e.warnings}, nil
}

type exporter struct {
	Options
	client *terdut.Client
	// users holds, by id, those whom a manifest can name.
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
