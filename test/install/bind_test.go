package install

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Mallory owns her namespace outright, which gives her `bind` there. Grace may also bind the server eu, cluster-wide.
const binders = `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: owners}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: User, name: mallory}
  - {kind: User, name: grace}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: bind-eu}
rules:
  - {apiGroups: [terdut.ryuvia.com], resources: [terdutservers], resourceNames: [eu], verbs: [bind]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: bind-eu}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bind-eu}
subjects:
  - {kind: User, name: grace}
`

func TestBindingNeedsTheVerbBind(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := sharedCluster(t)
	const namespace = "binding"
	c.createNamespace(t, namespace)
	c.apply(t, namespace, binders)
	as := func(name string) client.Client {
		user, err := c.AddUser(name)
		require.NoError(t, err)
		kube, err := client.New(user.Config, client.Options{Scheme: c.kube.Scheme()})
		require.NoError(t, err)
		return kube
	}
	mallory, grace := as("mallory"), as("grace")
	bindingTo := func(server string) *v1alpha1.TerdutServerBinding {
		return &v1alpha1.TerdutServerBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "grant"},
			Spec: v1alpha1.TerdutServerBindingSpec{
				ServerRef: v1alpha1.ServerReference{Name: server},
				TeamNames: []v1alpha1.Name{"payments"},
			},
		}
	}
	refusal := func(server string) string { return `needs the verb "bind" on TerdutServer "` + server + `"` }
	patch := func(kube client.Client, patch string) error {
		return kube.Patch(ctx, bindingTo("eu"), client.RawPatch(types.MergePatchType, []byte(patch)))
	}

	// A new policy and new roles take a moment to come into force.
	eventually(t, func(collect *assert.CollectT) {
		require.ErrorContains(collect, mallory.Create(ctx, bindingTo("eu"), client.DryRunAll), refusal("eu"))
		require.NoError(collect, grace.Create(ctx, bindingTo("eu"), client.DryRunAll))
	})

	t.Log("The verb is for one server, and a binding that names none is for default.")
	require.ErrorContains(t, grace.Create(ctx, bindingTo("us")), refusal("us"))
	_, err := c.Kubectl(ctx, "apiVersion: terdut.ryuvia.com/v1alpha1\nkind: TerdutServerBinding\nmetadata: {name: bare}",
		"--as", "grace", "-n", namespace, "create", "-f", "-")
	require.ErrorContains(t, err, refusal("default"))

	t.Log("Changing the spec needs it too.")
	require.NoError(t, grace.Create(ctx, bindingTo("eu")))
	for _, wider := range []string{`{"spec":{"teamNames":["*"]}}`, `{"spec":{"teamNames":null}}`, `{"spec":{"teamIDs":[7]}}`} {
		require.ErrorContains(t, patch(mallory, wider), refusal("eu"))
	}
	require.NoError(t, patch(grace, `{"spec":{"teamIDs":[7]}}`))

	t.Log("Labelling or giving up a binding does not.")
	require.NoError(t, patch(mallory, `{"metadata":{"labels":{"team":"payments"}}}`))
	require.NoError(t, mallory.Delete(ctx, bindingTo("eu")))
}
