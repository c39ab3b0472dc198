package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// narrowValues binds the namespace payments. The blanks are the endpoint and the key.
const narrowValues = `
server: {endpoint: %q, apiKey: %q}
bindings: [{namespace: payments}]
`

// ownTeamAndSource has a team named after its namespace, which is the blank.
const ownTeamAndSource = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: team}
spec: {name: %s, deletionPolicy: Orphan}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: prometheus}
spec: {teamRef: {name: team}, route: {}, heartbeat: {}}
`

const binding = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default}
`

const otherKinds = binding + `---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: ada}
spec: {email: ada@example.com, ntfyTopicSecretRef: {name: topics, key: ada}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: plain}
spec: {members: [{username: ada}]}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: plain}
spec: {teamRef: {name: plain}, matcher: a=b, timeout: 15m}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutSchedule
metadata: {name: plain}
spec: {teamRef: {name: plain}, users: [ada], startDate: "2020-01-06"}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutEscalationRule
metadata: {name: plain}
spec: {teamRef: {name: plain}, levels: [{timeout: 5m, targets: [{type: OnCall}]}]}
`

// awaitSource gives the message of the namespace's source, once its Ready condition has the reason.
func (c cluster) awaitSource(t *testing.T, namespace, reason string) (message string) {
	t.Helper()
	eventually(t, func(collect *assert.CollectT) {
		var source v1alpha1.TerdutAlertSource
		require.NoError(collect, c.kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "prometheus"}, &source))
		ready := meta.FindStatusCondition(source.Status.Conditions, v1alpha1.ConditionReady)
		require.NotNil(collect, ready)
		require.Equal(collect, reason, ready.Reason, "%s: %s", namespace, ready.Message)
		message = ready.Message
	})
	return message
}

// grantAsTold runs the command that the namespace's source asks for.
func (c cluster) grantAsTold(t *testing.T, namespace string) {
	t.Helper()
	message := c.awaitSource(t, namespace, v1alpha1.ReasonUnauthorized)
	_, command, found := strings.Cut(message, "kubectl ")
	require.True(t, found, message)
	c.kubectl(t, strings.Fields(command)...)
}

func (c cluster) requireSecretIsRepaired(t *testing.T, namespace string) {
	t.Helper()
	c.kubectl(t, "delete", "secret", "prometheus-webhook", "-n", namespace, "--wait=false")
	eventually(t, func(collect *assert.CollectT) {
		require.NoError(collect, c.kube.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "prometheus-webhook"}, &corev1.Secret{}))
	})
	c.awaitSource(t, namespace, v1alpha1.ReasonApplied)
}

func TestAlertSourcesWithRightsForEachNamespace(t *testing.T) {
	t.Parallel()
	c := ownCluster(t, sandbox.Options{WithMonitoringCRDs: true})
	terdut, endpoint := startTerdut(t)
	// Another name than the default shows that the command names this release's role and account.
	const release = "narrow-terdut-operator"
	for _, namespace := range []string{"payments", "shop", "closing", "never"} {
		c.createNamespace(t, namespace)
	}
	c.helm(t, fmt.Sprintf(narrowValues, endpoint, apiKey), "install", release, chart, "--create-namespace")
	c.requireOperatorsRights(t, release, false)
	pod := c.deployment(t, release).Spec.Template.Spec
	// No drift check comes to the rescue of a watch that does not work.
	pod.Containers[0].Args = append(pod.Containers[0].Args, "--resync-interval=1h")
	c.runPod(t, pod)

	t.Log("All other kinds need no right in their namespace.")
	c.kubectl(t, "create", "secret", "generic", "topics", "-n", sandbox.Namespace, "--from-literal=ada=pages-for-ada")
	c.apply(t, "default", otherKinds)
	c.kubectl(t, "wait", "--for=condition=Ready", "--timeout=2m", "--all", "--all-namespaces", "terdut")

	t.Log("A source works where the chart made the binding, and elsewhere makes nothing in Terdut.")
	c.apply(t, "payments", fmt.Sprintf(ownTeamAndSource, "payments"))
	granted := []string{"shop", "closing", sandbox.Namespace}
	for _, namespace := range append(granted, "never") {
		manifest := binding + "---" + fmt.Sprintf(ownTeamAndSource, namespace)
		if namespace == sandbox.Namespace {
			// Here the operator may read Secrets, so a source with nothing else is refused only when it writes.
			manifest = strings.Replace(manifest, ", route: {}, heartbeat: {}", "", 1)
		}
		c.apply(t, namespace, manifest)
	}
	c.awaitSource(t, "payments", v1alpha1.ReasonApplied)
	c.awaitSource(t, "never", v1alpha1.ReasonUnauthorized)
	require.Empty(t, terdut.Snapshot().Team("never").Integrations)

	t.Log("The command in the message makes it Ready, without a restart.")
	for _, namespace := range granted {
		c.grantAsTold(t, namespace)
	}
	for _, namespace := range granted {
		c.awaitSource(t, namespace, v1alpha1.ReasonApplied)
	}
	c.requireSecretIsRepaired(t, "shop")

	t.Log("Taking the right away is noticed, deletes nothing, and harms no other namespace.")
	before := terdut.Snapshot().Team("shop")
	c.kubectl(t, "delete", "rolebinding", release+"-alert-sources", "-n", "shop")
	c.awaitSource(t, "shop", v1alpha1.ReasonUnauthorized)
	require.Equal(t, before, terdut.Snapshot().Team("shop"))
	c.requireSecretIsRepaired(t, "payments")

	t.Log("Deletion finishes without the right, which a namespace loses as it is deleted.")
	c.kubectl(t, "delete", "terdutalertsource", "prometheus", "-n", "shop", "--timeout=2m")
	c.kubectl(t, "delete", "terdutalertsource", "prometheus", "-n", "never", "--timeout=2m")
	c.kubectl(t, "delete", "rolebinding", release+"-alert-sources", "-n", sandbox.Namespace)
	c.requireOperatorsRights(t, release, false)
	c.kubectl(t, "delete", "terdutalertsource", "prometheus", "-n", sandbox.Namespace, "--timeout=2m")
	if c.HasControllers {
		c.kubectl(t, "annotate", "namespace", "closing", "terdut.ryuvia.com/deletion-policy=Delete")
		c.kubectl(t, "delete", "namespace", "closing", "--timeout=2m")
	} else {
		c.kubectl(t, "delete", "rolebindings,terdutalertsources", "--all", "-n", "closing", "--timeout=2m")
	}
	for _, team := range granted {
		assert.Empty(t, terdut.Snapshot().Team(team).Integrations, team)
		assert.Empty(t, terdut.Snapshot().Team(team).Switches, team)
	}
	assert.Len(t, terdut.Snapshot().Team("payments").Switches, 1)
}
