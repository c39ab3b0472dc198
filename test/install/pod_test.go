package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// installName is the name of the Deployment and most that goes with it.
const installName = "terdut-operator"

func (c cluster) deployment(t *testing.T, name string) *appsv1.Deployment {
	t.Helper()
	var deployment appsv1.Deployment
	c.get(t, sandbox.Namespace, name, &deployment)
	return &deployment
}

func TestThePodIsAdmittedWhereRestrictedIsEnforced(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	template := c.deployment(t, installName).Spec.Template
	create := func(spec corev1.PodSpec) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: "replica"}, Spec: spec}
		return c.kube.Create(t.Context(), pod, client.DryRunAll)
	}

	require.NoError(t, create(*template.Spec.DeepCopy()))

	// Without this, the pod might have passed because nothing was checked.
	template.Spec.SecurityContext = nil
	require.ErrorContains(t, create(template.Spec), `violates PodSecurity "restricted`)
}

func TestTwoReplicasHaveABudgetAndAService(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	deployment := c.deployment(t, installName)
	var budget policyv1.PodDisruptionBudget
	c.get(t, sandbox.Namespace, installName, &budget)
	var service corev1.Service
	c.get(t, sandbox.Namespace, installName, &service)

	require.EqualValues(t, 2, *deployment.Spec.Replicas)
	require.Equal(t, 1, budget.Spec.MaxUnavailable.IntValue())
	requireSelects(t, budget.Spec.Selector.MatchLabels, deployment.Spec.Template.Labels)
	requireSelects(t, service.Spec.Selector, deployment.Spec.Template.Labels)
	require.Equal(t, deployment.Spec.Template.Spec.Containers[0].Ports[0].Name, service.Spec.Ports[0].TargetPort.String())
}

func TestBothReplicasPassTheirProbesAndOneLeads(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)
	require.NoError(t, c.kustomize(t.Context()))
	pod := c.deployment(t, installName).Spec.Template.Spec

	replicas := []*sandbox.Operator{c.runPod(t, pod), c.runPod(t, pod)}

	for _, replica := range replicas {
		for _, probe := range []*corev1.Probe{pod.Containers[0].LivenessProbe, pod.Containers[0].ReadinessProbe} {
			require.NoError(t, replica.AwaitURL(t.Context(), replica.URL+probe.HTTPGet.Path))
		}
	}
	eventually(t, func(collect *assert.CollectT) {
		var leases coordinationv1.LeaseList
		require.NoError(collect, c.kube.List(t.Context(), &leases, client.InNamespace(sandbox.Namespace)))
		require.Len(collect, leases.Items, 1)
		leaders := 0
		for _, replica := range replicas {
			metrics, err := replica.Metrics(t.Context())
			require.NoError(collect, err)
			leaders += strings.Count(metrics, "\nterdut_operator_leader 1\n")
		}
		require.Equal(collect, 1, leaders)
	})
}

func requireSelects(t *testing.T, selector, target labels.Set) {
	t.Helper()
	require.NotEmpty(t, selector)
	require.True(t, selector.AsSelector().Matches(target), "%v does not select %v", selector, target)
}
