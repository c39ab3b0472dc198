package install

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The chart grants monitoring, which is in its bindings, and not shop.
func TestAnUpgradeThatTakesTheRightToSecretsChangesNothing(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	setDefault := func(from, to bool) {
		r.run(fmt.Sprintf(`sed -i.old 's/clusterWideSecrets: %t/clusterWideSecrets: %t/' manifests/chart/values.yaml`, from, to))
	}
	setDefault(false, true)
	r.installWithHelm()
	r.requireOperatorsRights(t, sandbox.ServiceAccount, true)
	operator := r.startOperator()
	r.createNamespace(t, "shop")
	namespaces := []string{"monitoring", "shop"}
	r.apply(t, "shop", binding)
	for _, namespace := range namespaces {
		r.apply(t, namespace, fmt.Sprintf(ownTeamAndSource, namespace))
	}
	r.awaitReady()
	const generated = "kubectl get -A secrets,alertmanagerconfigs,prometheusrules -l terdut.ryuvia.com/parent-name -o yaml"
	before := r.run(generated)
	require.Contains(t, before, "prometheus-webhook")
	r.terdut.ClearRequests()

	t.Log("Without the changelog's step, Helm and the source say what to do.")
	setDefault(true, false)
	upgrade := r.section(installPage, "Upgrade").blocks("sh")[0]
	assert.Contains(t, r.run(upgrade), "Alert sources need a RoleBinding")
	r.requireOperatorsRights(t, sandbox.ServiceAccount, false)
	stop(t, operator)
	r.startOperator()
	assert.Contains(t, r.awaitSource(t, "shop", v1alpha1.ReasonUnauthorized), "kubectl create rolebinding")

	t.Log("The step mends it, and its RoleBindings are in no later upgrade's way.")
	r.run(r.section("CHANGELOG.md", "0.3.0").blocks("sh")[0])
	for _, namespace := range namespaces {
		r.awaitSource(t, namespace, v1alpha1.ReasonApplied)
	}
	r.run(upgrade)

	assert.Equal(t, before, r.run(generated))
	require.NotEmpty(t, r.terdut.Requests())
	for _, request := range r.terdut.Requests() {
		assert.Equal(t, http.MethodGet, request.Method, request.Path)
	}
}
