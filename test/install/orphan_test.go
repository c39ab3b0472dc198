package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestAnOrphanedSourceKeepsItsChildrenThoughItsRoleBindingWentFirst(t *testing.T) {
	t.Parallel()
	c := ownCluster(t, sandbox.Options{WithMonitoringCRDs: true})
	terdut, endpoint := startTerdut(t)
	const release, source = "terdut-operator", "terdutalertsource/prometheus"
	patches := map[string]string{"payments": `{}`, "orphan": `{"deletionPolicy":"Orphan"}`, "suspended": `{"suspend":true}`}
	for namespace := range patches {
		c.createNamespace(t, namespace)
	}
	values := strings.Replace(narrowValues, "]", ", {namespace: orphan}, {namespace: suspended}]", 1)
	c.helm(t, fmt.Sprintf(values, endpoint, apiKey), "install", release, chart, "--create-namespace")
	c.runPod(t, c.deployment(t, release).Spec.Template.Spec)
	for namespace := range patches {
		c.apply(t, namespace, fmt.Sprintf(ownTeamAndSource, namespace))
	}
	for namespace, patch := range patches {
		c.awaitSource(t, namespace, v1alpha1.ReasonApplied)
		c.kubectl(t, "delete", "rolebindings", "--all", "-n", namespace)
		c.kubectl(t, "patch", source, "-n", namespace, "--type=merge", "-p", `{"spec":`+patch+`}`)
	}

	c.kubectl(t, "delete", source, "-n", "orphan", "--wait=false")
	c.kubectl(t, "delete", source, "-n", "suspended", "--wait=false")
	if c.HasControllers {
		c.kubectl(t, "wait", "--for=delete", source, "-n", "orphan", "--timeout=2m")
		c.kubectl(t, "wait", "--for=delete", source, "-n", "suspended", "--timeout=2m")
	}
	// The source in payments has the policy Delete, and is orphaned because its CRD goes.
	c.kubectl(t, "delete", "crd", "terdutalertsources."+group, "--timeout=2m", fmt.Sprint("--wait=", c.HasControllers))

	for namespace := range patches {
		eventually(t, func(collect *assert.CollectT) {
			query := []string{"secrets,alertmanagerconfigs,prometheusrules", "-l", "terdut.ryuvia.com/managed", "-o", "jsonpath={range .items[*]}{.kind}{.metadata.ownerReferences} {end}"}
			want := "Secret AlertmanagerConfig AlertmanagerConfig PrometheusRule"
			if !c.HasControllers { // Nothing acts on the finalizer that asks to keep them.
				query, want = []string{source, "-o", "jsonpath={.metadata.finalizers}"}, `["orphan"]`
			}
			got, err := c.Kubectl(t.Context(), "", append([]string{"get", "-n", namespace}, query...)...)
			require.NoError(collect, err)
			assert.Equal(collect, want, strings.TrimSpace(got), namespace)
		})
		assert.Len(t, terdut.Snapshot().Team(namespace).Integrations, 1, namespace)
		assert.Len(t, terdut.Snapshot().Team(namespace).Switches, 1, namespace)
	}
}
