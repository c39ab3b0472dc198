package install

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// overlay writes a kustomization, in which MANIFESTS stands for the install, beside a file named objects.yaml.
func overlay(t *testing.T, kustomization, objects string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	base, err := filepath.Rel(dir, repoPath(t, "manifests"))
	require.NoError(t, err)
	kustomization = strings.ReplaceAll(kustomization, "MANIFESTS", base)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "objects.yaml"), []byte(objects), 0o600))
	return dir
}

func TestKustomizeUninstallEndsAndKeepsTheObjectsInItsNamespace(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)
	require.NoError(t, c.kustomize(t.Context()))
	terdut := c.applyEveryCondition(t)
	pod := c.runPod(t, c.deployment(t, installName).Spec.Template.Spec)
	c.kubectl(t, "wait", "--for=condition=Ready", "--timeout=2m", "-n", sandbox.Namespace, "terdutdeadmanswitch/applied")
	stop(t, pod)

	c.kubectl(t, "delete", "--timeout=1m", "-f", "manifests/install.yaml")

	require.Empty(t, c.kubectl(t, "get", "-A", "-o", "name", "-l", "app.kubernetes.io/name=terdut-operator", installedResources))
	c.requireEveryCRD(t)
	var kept v1alpha1.TerdutDeadmanSwitch
	c.get(t, sandbox.Namespace, "applied", &kept)
	require.Nil(t, kept.DeletionTimestamp, "an operator that was still running would delete the switch in Terdut")
	require.Len(t, terdut.Snapshot().Team("payments").Switches, 1)
	var namespace corev1.Namespace
	c.get(t, "", sandbox.Namespace, &namespace)
	require.Equal(t, "disabled", namespace.Annotations["kustomize.toolkit.fluxcd.io/prune"])
}

func TestAnOverlayNamesTheImage(t *testing.T) {
	t.Parallel()
	built := sharedCluster(t).kubectl(t, "kustomize", overlay(t, `
resources: [MANIFESTS]
images:
  - {name: terdut-operator, newName: registry.example.com/terdut-operator, newTag: v1}
`, ""))

	require.Contains(t, built, "image: registry.example.com/terdut-operator:v1\n")
}

func TestTheInstallIsWideOnlyWhileAnOverlayAsks(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)

	const wide = "resources: [MANIFESTS]\ncomponents: [MANIFESTS/components/cluster-wide-secrets]"
	c.kubectl(t, "apply", "-k", overlay(t, wide, ""))
	c.requireOperatorsRights(t, sandbox.ServiceAccount, true)

	c.kubectl(t, "apply", "-k", overlay(t, "resources: [MANIFESTS]", ""))
	c.requireOperatorsRights(t, sandbox.ServiceAccount, false)
}

// The references are taken from the CRDs, so that a new one fails here until the configuration has it.
func TestEveryReferenceFollowsARename(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	var objects strings.Builder
	references := 0
	for _, kind := range c.kinds(t) {
		var crd apiextensionsv1.CustomResourceDefinition
		c.get(t, "", kind.Plural+"."+group, &crd)
		fmt.Fprintf(&objects, "---\napiVersion: %s/v1alpha1\nkind: %s\nmetadata: {name: target}\nspec:\n", group, kind.Kind)
		for field := range crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties {
			if strings.HasSuffix(field, "Ref") {
				fmt.Fprintf(&objects, "  %s: {name: target}\n", field)
				references++
			}
		}
	}

	for _, uses := range []string{
		"resources: [objects.yaml, MANIFESTS]",
		"resources: [objects.yaml]\ncomponents: [MANIFESTS/components/name-references]",
	} {
		built := c.kubectl(t, "kustomize", overlay(t, uses+`
namespace: terdut-system
namePrefix: prod-
secretGenerator: [{name: target, literals: [a=b]}]
`, objects.String()))

		followed := regexp.MustCompile(`(?m)^  (\w+SecretRef:\n    name: prod-target-\w+|(team|server)Ref:\n    name: prod-target)$`)
		assert.Len(t, followed.FindAllString(built, -1), references, uses)
		assert.NotContains(t, built, "name: target\n")
		assert.NotRegexp(t, `Ref:\n    name: .*\n    namespace:`, built, "an applied teamRef cannot gain a namespace")
		assert.NotRegexp(t, `(policyName:|-) terdut-operator-`, built)
	}
}
