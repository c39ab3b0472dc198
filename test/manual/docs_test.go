package manual

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestRelativeLinksResolve(t *testing.T) {
	for _, from := range allPages(t) {
		for _, link := range readPage(t, from).links {
			parsed, err := url.Parse(link)
			require.NoError(t, err, from)
			if parsed.IsAbs() {
				continue
			}
			to := from
			if parsed.Path != "" {
				to = path.Join(path.Dir(from), parsed.Path)
			}
			_, err = os.Stat(filepath.Join(root, to))
			if assert.NoError(t, err, "%s links to %s", from, link) && parsed.Fragment != "" {
				assert.Contains(t, readPage(t, to).anchors, parsed.Fragment, "%s links to %s", from, link)
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	assert.Subset(t, readPage(t, "README.md").links, glob(t, "docs/*.md", "docs/kinds/*.md"))
}

func TestEveryReasonAndEventIsExplained(t *testing.T) {
	explained := read(t, "docs/conditions.md")
	constant := regexp.MustCompile(`(?:Reason|[Ee]vent)[A-Z]\w+ += "(\w+)"`)
	for _, source := range []string{"apis/terdut/v1alpha1/conditions.go", "service/converge/result.go", "service/deadman/heartbeat.go", "service/schedule/schedule.go"} {
		reasons := constant.FindAllStringSubmatch(read(t, source), -1)
		require.NotEmpty(t, reasons, source)
		for _, reason := range reasons {
			assert.True(t, strings.Contains(explained, "`"+reason[1]+"`"), "docs/conditions.md lacks %s", reason[1])
		}
	}
}

// The pages reuse names with other immutable fields, so their manifests are admitted but not stored.
func TestTheAPIServerAcceptsEveryManifestInTheDocs(t *testing.T) {
	t.Parallel()
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{WithMonitoringCRDs: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	for _, namespace := range []string{"payments", "monitoring"} {
		_, err := cluster.Kubectl(t.Context(), "", "create", "namespace", namespace)
		require.NoError(t, err)
	}
	admit := func(manifest string) error {
		_, err := cluster.Kubectl(t.Context(), manifest, "apply", "--dry-run=server", "--validate=strict", "-f", "-")
		return err
	}

	first := readPage(t, "README.md").yaml[0]
	require.ErrorContains(t, admit(first+"  severty: info\n"), `unknown field "spec.severty"`)

	for _, file := range allPages(t) {
		for _, block := range readPage(t, file).yaml {
			if strings.Contains(block, "apiVersion:") {
				assert.NoError(t, admit(block), file)
			} else {
				_, err := yaml.YAMLToJSONStrict([]byte(block))
				assert.NoError(t, err, file)
			}
		}
	}
}
