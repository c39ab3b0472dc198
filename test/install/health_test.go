package install

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const healthKey = "resource.customizations.health." + group + "_"

// everyCondition leads the operator into each class of condition. The blanks are the key and the endpoint.
const everyCondition = `
apiVersion: v1
kind: Secret
metadata: {name: terdut}
stringData: {api-key: %[1]s, wrong: wrong}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: default}
spec: {endpoint: %[2]q, apiKeySecretRef: {name: terdut}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: locked}
spec: {endpoint: %[2]q, apiKeySecretRef: {name: terdut, key: wrong}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments}
spec: {members: [{username: ada}]}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: applied}
spec: {teamRef: {name: payments}, matcher: a=b, timeout: 15m}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: early}
spec: {teamRef: {name: absent}, matcher: a=b, timeout: 15m}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: suspended}
spec: {teamRef: {name: payments}, matcher: a=b, timeout: 15m, suspend: true}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: invalid}
spec: {teamRef: {name: payments}, matcher: a=b, timeout: 15m, pauseUntil: "2999-01-01T00:00:00Z"}
`

func (c cluster) applyEveryCondition(t *testing.T) *faketerdut.Server {
	t.Helper()
	terdut, endpoint := startTerdut(t)
	terdut.Edit(func(state *faketerdut.State) {
		state.Users = []faketerdut.User{{Username: "ada", Email: "ada@example.com"}}
	})
	c.apply(t, sandbox.Namespace, fmt.Sprintf(everyCondition, apiKey, endpoint))
	return terdut
}

// verdict is what Argo CD and Flux make of an object.
type verdict struct {
	kind, name  string
	argo        string
	argoMessage string
	flux        kstatus.Status
}

func TestArgoCDAndFluxReadTheOperatorsStatus(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)
	require.NoError(t, c.kustomize(t.Context()))
	scripts := c.patchArgoCD(t)
	c.applyEveryCondition(t)
	expect := func(verdicts ...verdict) {
		t.Helper()
		for _, want := range verdicts {
			eventually(t, func(collect *assert.CollectT) {
				object := &unstructured.Unstructured{}
				object.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: "v1alpha1", Kind: want.kind})
				require.NoError(collect, c.kube.Get(t.Context(), client.ObjectKey{Namespace: sandbox.Namespace, Name: want.name}, object))

				health, message, err := runHealthCheck(scripts[healthKey+want.kind], object)
				require.NoError(collect, err)
				assert.Equal(collect, want.argo, health, "%s: %s", want.name, message)
				assert.Contains(collect, message, want.argoMessage)
				result, err := kstatus.Compute(object)
				require.NoError(collect, err)
				assert.Equal(collect, want.flux, result.Status, want.name)
			})
		}
	}
	unseen := verdict{"TerdutDeadmanSwitch", "applied", "Progressing", "Waiting for terdut-operator", kstatus.InProgressStatus}

	t.Log("An object that the operator has not seen is not healthy.")
	expect(unseen)

	operator := c.runPod(t, c.deployment(t, installName).Spec.Template.Spec)
	expect(
		verdict{"TerdutServer", "default", "Healthy", "", kstatus.CurrentStatus},
		verdict{"TerdutServer", "locked", "Degraded", "Unauthorized: ", kstatus.InProgressStatus},
		verdict{"TerdutServerBinding", "default", "Healthy", "", kstatus.CurrentStatus},
		verdict{"TerdutTeam", "payments", "Healthy", "Nobody is on call today", kstatus.CurrentStatus},
		verdict{"TerdutDeadmanSwitch", "applied", "Healthy", "", kstatus.CurrentStatus},
		verdict{"TerdutDeadmanSwitch", "early", "Progressing", "TeamNotFound: ", kstatus.InProgressStatus},
		verdict{"TerdutDeadmanSwitch", "suspended", "Suspended", "Suspended: ", kstatus.InProgressStatus},
		verdict{"TerdutDeadmanSwitch", "invalid", "Degraded", "InvalidSpec: ", kstatus.FailedStatus},
	)

	t.Log("Nor is one whose Ready condition is about an earlier spec.")
	stop(t, operator)
	c.kubectl(t, "patch", "terdutdeadmanswitch", "applied", "-n", sandbox.Namespace, "--type=merge", "-p", `{"spec":{"timeout":"20m"}}`)
	expect(unseen)
}

func TestEveryKindHasTheHealthCheck(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	scripts := c.patchArgoCD(t)

	want := map[string]string{"url": "kept"}
	for _, kind := range c.kinds(t) {
		want[healthKey+kind.Kind] = scripts[healthKey+"TerdutServer"]
	}
	require.Equal(t, want, scripts)
}

// patchArgoCD applies the shipped patch as the manual says, and returns the data that Argo CD would then read.
func (c cluster) patchArgoCD(t *testing.T) map[string]string {
	t.Helper()
	c.createNamespace(t, "argocd")
	c.kubectl(t, "-n", "argocd", "create", "configmap", "argocd-cm", "--from-literal=url=kept")
	c.kubectl(t, "-n", "argocd", "patch", "configmap", "argocd-cm", "--type", "merge", "--patch-file", "manifests/argocd/health.yaml")
	var config corev1.ConfigMap
	c.get(t, "argocd", "argocd-cm", &config)
	return config.Data
}

// runHealthCheck gives the script the object as obj and only the base library, since Argo CD withholds most others.
func runHealthCheck(script string, object *unstructured.Unstructured) (health, message string, err error) {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	if err := state.DoString(script); err != nil {
		return "", "", err
	}
	result := state.Get(-1)
	return state.GetField(result, "status").String(), state.GetField(result, "message").String(), nil
}

// toLua converts decoded JSON.
func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	default:
		return lua.LNil
	}
}
