package install

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

func TestKustomizeUninstallKeepsTheCRDsAndObjects(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)
	require.NoError(t, c.kustomize(t.Context()))
	c.requireEveryCRD(t)
	c.apply(t, "default", teamAndSwitch)

	c.kubectl(t, "delete", "--wait=false", "-f", "manifests/install.yaml")

	require.Empty(t, c.kubectl(t, "get", "-A", "-o", "name", "-l", "app.kubernetes.io/name=terdut-operator", installedResources))
	c.requireEveryCRD(t)
	var kept v1alpha1.TerdutDeadmanSwitch
	c.get(t, "default", "prometheus", &kept)
	require.Nil(t, kept.DeletionTimestamp)
}

func TestAnOverlayNamesTheImage(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	overlay, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	base, err := filepath.Rel(overlay, repoPath(t, "manifests"))
	require.NoError(t, err)
	kustomization := fmt.Sprintf(`
resources: [%q]
images:
  - {name: terdut-operator, newName: registry.example.com/terdut-operator, newTag: v1}
`, base)
	require.NoError(t, os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), []byte(kustomization), 0o600))

	require.Contains(t, c.kubectl(t, "kustomize", overlay), "image: registry.example.com/terdut-operator:v1\n")
}
