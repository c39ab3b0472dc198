package install

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"
)

// readAll gives the text of each file in manifests/ that the pattern matches, in the order of their names.
func readAll(t *testing.T, pattern string) (texts []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(repoPath(t, "manifests"), pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

// Flux drops symbolic links, and Helm installs a chart that has lost its CRDs without a word.
func TestTheChartHoldsTheCRDsWithoutLinks(t *testing.T) {
	t.Parallel()
	require.NoError(t, filepath.WalkDir(repoPath(t, "manifests"), func(path string, entry fs.DirEntry, err error) error {
		assert.Zero(t, entry.Type()&fs.ModeSymlink, path)
		return err
	}))
	require.Equal(t, readAll(t, "crds/*"), readAll(t, "chart/crds/*"))
}

// YAML 1.1 gives these two scalars types of their own, which PyYAML cannot load as values.
func TestTheCRDsHaveNoBareEqualsSignOrMergeKey(t *testing.T) {
	t.Parallel()
	for _, crd := range readAll(t, "crds/*") {
		for line := range strings.Lines(crd) {
			assert.NotRegexp(t, `[-:] (=|<<)\n`, line)
		}
	}
}

// checkSchema validates a manifest against the file that kubeconform would choose for it.
func checkSchema(t *testing.T, manifest string) error {
	t.Helper()
	var object map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(manifest), &object))
	kind, _ := object["kind"].(string)
	var schema spec.Schema
	require.NoError(t, json.Unmarshal([]byte(readAll(t, "schemas/"+strings.ToLower(kind)+"_v1alpha1.json")[0]), &schema))
	return validate.AgainstSchema(&schema, object, strfmt.Default)
}

func TestTheSchemasAcceptTheExamplesAndNameMistakes(t *testing.T) {
	t.Parallel()
	require.Len(t, readAll(t, "schemas/*"), len(readAll(t, "crds/*")))
	for manifest := range strings.SplitSeq(strings.Join(readAll(t, "examples/*.yaml"), "\n---\n"), "\n---\n") {
		if strings.Contains(manifest, "apiVersion: "+group) {
			assert.NoError(t, checkSchema(t, manifest), manifest)
		}
	}

	const source = "apiVersion: terdut.ryuvia.com/v1alpha1\nkind: TerdutAlertSource\nmetadata: {name: a}\nspec: "
	for fields, want := range map[string]string{
		`{}`:                                    "spec.teamRef",
		`{teamRef: {name: a}, suspended: true}`: "spec.suspended",
		`{teamRef: {name: a}, suspend: "yes"}`:  "spec.suspend",
		`{teamRef: {name: a}, route: {matchers: [{name: a, valu: b}]}}`: "valu",
	} {
		assert.ErrorContains(t, checkSchema(t, source+fields), want)
	}
}

func TestTheChartTakesTheValuesOfTheGitOpsExamples(t *testing.T) {
	t.Parallel()
	var application struct {
		Spec struct {
			Source struct {
				Path string
				Helm struct{ ValuesObject json.RawMessage }
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(readAll(t, "argocd/application.yaml")[0]), &application))
	var release struct {
		Spec struct {
			Chart  struct{ Spec struct{ Chart string } }
			Values json.RawMessage

			Install, Upgrade struct{ Strategy struct{ Name string } }
		}
	}
	_, second, _ := strings.Cut(readAll(t, "flux/helmrelease.yaml")[0], "\n---\n")
	require.NoError(t, yaml.Unmarshal([]byte(second), &release))

	assert.Equal(t, chart, application.Spec.Source.Path)
	assert.Equal(t, "./"+chart, release.Spec.Chart.Spec.Chart)
	// Flux's default gives up after one failure, as when Terdut is down.
	assert.Equal(t, "RetryOnFailure", release.Spec.Install.Strategy.Name)
	assert.Equal(t, "RetryOnFailure", release.Spec.Upgrade.Strategy.Name)
	for _, values := range []json.RawMessage{application.Spec.Source.Helm.ValuesObject, release.Spec.Values} {
		output, err := helmOffline(t, string(values), "template", "--api-versions",
			"monitoring.coreos.com/v1/ServiceMonitor,monitoring.coreos.com/v1/PrometheusRule")
		require.NoError(t, err, output)
		assert.Contains(t, output, "release: monitoring\n", "without this label, kube-prometheus-stack ignores the alerts")
		assert.Contains(t, output, "kind: TerdutServer\n")
	}
}
