package install

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Both may write alert sources. Only Grace may also create PrometheusRules.
const ruleWriters = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: sources}
rules: [{apiGroups: [terdut.ryuvia.com], resources: [terdutalertsources], verbs: [get, create, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: sources}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sources}
subjects: [{kind: User, name: ada}, {kind: User, name: grace}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rules}
rules: [{apiGroups: [monitoring.coreos.com], resources: [prometheusrules], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rules}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rules}
subjects: [{kind: User, name: grace}]
`

func TestAnExpressionNeedsTheRightToCreateRules(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	const namespace, refusal = "expr", `needs the right to create PrometheusRules in the namespace "expr"`
	c.createNamespace(t, namespace)
	c.apply(t, namespace, ruleWriters)
	apply := func(user, heartbeat string, flags ...string) error {
		manifest := "apiVersion: terdut.ryuvia.com/v1alpha1\nkind: TerdutAlertSource\nmetadata: {name: backup}\n" +
			"spec: {teamRef: {name: payments}, " + heartbeat + "}"
		_, err := c.Kubectl(t.Context(), manifest, append([]string{"--as", user, "-n", namespace, "apply", "-f", "-"}, flags...)...)
		return err
	}

	// A new policy and new roles take a moment to come into force.
	eventually(t, func(collect *assert.CollectT) {
		require.ErrorContains(collect, apply("ada", "heartbeat: {expr: up}", "--dry-run=server"), refusal)
		require.NoError(collect, apply("grace", "heartbeat: {expr: up}", "--dry-run=server"))
	})

	t.Log("Adding or changing it needs the right too.")
	for _, without := range []string{"route: {}", "heartbeat: {}"} {
		require.NoError(t, apply("ada", without))
		require.ErrorContains(t, apply("ada", "heartbeat: {expr: up}"), refusal)
	}
	require.NoError(t, apply("grace", "heartbeat: {expr: up}"))
	require.ErrorContains(t, apply("ada", "heartbeat: {expr: up == 1}"), refusal)

	t.Log("Keeping or removing it does not.")
	require.NoError(t, apply("ada", "heartbeat: {expr: up, timeout: 1h}"))
	require.NoError(t, apply("ada", "heartbeat: {}"))
}
