package manual

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// teamExamples gives, for each team that a reader may copy, how the names of its files begin.
var teamExamples = map[string][]string{
	"payments":       {"04", "05", "14"},
	"infrastructure": {"06"},
	"search":         {"07"},
	"shop":           {"10"},
	"fleet":          {"11"},
	"existing":       {"12"},
	"billing":        {"00-team", "15"},
}

// copyFor gives a team's examples with another name for the team. It adds the key that a reader stores by a command.
func copyFor(t *testing.T, team string, numbers []string) string {
	t.Helper()
	var files []string
	for _, number := range numbers {
		files = append(files, read(t, glob(t, examples+"/"+number+"-*")[0]))
	}
	if team == "billing" {
		files = append(files, strings.Split(read(t, examples+"/00-api-keys.yaml"), "\n---\n")[1])
	}
	// The name of one team is also the start of a field's name.
	rename := strings.NewReplacer("existingURL", "existingURL", team, "other-"+team)
	return rename.Replace(strings.Join(files, "\n---\n"))
}

// objectsIn names each object in some manifests, such as "Secret default/existing-url".
func objectsIn(t *testing.T, manifests string) (names []string) {
	t.Helper()
	for manifest := range strings.SplitSeq(manifests, "\n---\n") {
		var obj metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal([]byte(manifest), &obj))
		names = append(names, obj.Kind+" "+path.Join(obj.Namespace, obj.Name))
	}
	return names
}

func TestACopyOfATeamsExampleReplacesNoObject(t *testing.T) {
	var originals []string
	for _, file := range glob(t, examples+"/*.yaml") {
		for _, name := range objectsIn(t, read(t, file)) {
			originals = append(originals, name)
			// The first example says that it is not the one to copy.
			if strings.HasPrefix(name, "TerdutTeam ") && file != firstExample {
				assert.Contains(t, teamExamples, path.Base(name), file)
			}
		}
	}
	// These hold nothing about a team, and their example says that one of each is enough.
	shared := []string{"Namespace monitoring", "RoleBinding monitoring/terdut-operator-alert-sources"}

	for team, numbers := range teamExamples {
		for _, name := range objectsIn(t, copyFor(t, team, numbers)) {
			assert.False(t, slices.Contains(originals, name) && !slices.Contains(shared, name),
				"a copy of the team %s replaces the %s", team, name)
		}
	}
}

func TestNoNumberedExampleReplacesWhatTheInstallMade(t *testing.T) {
	for _, file := range glob(t, examples+"/*.yaml") {
		if strings.HasPrefix(path.Base(file), "00-") {
			continue
		}
		manifests := read(t, file)
		assert.NotRegexp(t, `(?m)^kind: TerdutServer$|api-key:`, manifests, file)
		assert.NotContains(t, objectsIn(t, manifests), "TerdutServerBinding monitoring/default", file)
	}
}
