package install

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	chart  = "manifests/chart"
	digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

// installedResources is every kind that an uninstall must remove.
const installedResources = "deployments,services,poddisruptionbudgets,serviceaccounts,secrets,roles,rolebindings," +
	"clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings,terdutserverbindings"

const teamAndSwitch = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: prometheus}
spec: {teamRef: {name: payments}, matcher: alertname=Watchdog, timeout: 15m}
`

// helm runs against the cluster, in the operator's namespace, with the values given as YAML.
func (c cluster) helm(t *testing.T, values string, args ...string) {
	t.Helper()
	path, err := sandbox.Tool(t.Context(), "helm")
	require.NoError(t, err)
	if values != "" {
		args = append(args, "--values", "-")
	}
	_, err = c.Run(t.Context(), values, path, append(args, "--namespace", sandbox.Namespace)...)
	require.NoError(t, err)
}

// helmOffline runs a command that needs no cluster, and is given none.
func helmOffline(t *testing.T, values string, args ...string) (string, error) {
	t.Helper()
	return helmOfflineWith(t, repoPath(t, chart), values, args...)
}

func helmOfflineWith(t *testing.T, chart, values string, args ...string) (string, error) {
	t.Helper()
	path, err := sandbox.Tool(t.Context(), "helm")
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), path, append(args, chart, "--values", "-")...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	cmd.Stdin = strings.NewReader(values)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestAHomeLabFromInstallToUninstallAndBack(t *testing.T) {
	t.Parallel()
	c := emptyCluster(t)
	terdut, endpoint := startTerdut(t)
	c.createNamespace(t, "payments")
	keyFile := filepath.Join(t.TempDir(), "key.txt")
	require.NoError(t, os.WriteFile(keyFile, []byte(apiKey+"\n"), 0o600))
	install := func(bindings string) {
		c.helm(t, "bindings: "+bindings, "upgrade", "--install", installName, chart, "--create-namespace",
			"--set", "server.endpoint="+endpoint, "--set-file", "server.apiKey="+keyFile)
	}
	const payments = "{namespace: payments, teamNames: [payments], teamIDs: [1234567]}"

	t.Log("One install, on a cluster without the CRDs, and one manifest give a switch.")
	install("[" + payments + ", {namespace: default}]")
	c.requireEveryCRD(t)
	operator := c.runPod(t, c.deployment(t, installName).Spec.Template.Spec)
	c.apply(t, "payments", teamAndSwitch)
	c.kubectl(t, "wait", "--for=condition=Ready", "--timeout=2m", "--all", "--all-namespaces", "terdut")
	require.Len(t, terdut.Snapshot().Teams[0].Switches, 1)
	var binding v1alpha1.TerdutServerBinding
	c.get(t, "payments", "default", &binding)
	require.Equal(t, []v1alpha1.Name{"payments"}, binding.Spec.TeamNames)
	require.Equal(t, []int64{1234567}, binding.Spec.TeamIDs)
	terdut.ClearRequests()

	t.Log("A binding dropped from the values is revoked.")
	install("[" + payments + "]")
	require.Empty(t, c.kubectl(t, "get", "terdutserverbindings", "-n", "default", "-o", "name"))

	t.Log("Uninstalling keeps the CRDs, the server and the user's objects.")
	stop(t, operator)
	c.helm(t, "", "uninstall", installName)
	c.requireEveryCRD(t)
	require.Empty(t, c.kubectl(t, "get", "-A", "-o", "name", "-l", "app.kubernetes.io/name=terdut-operator", installedResources))
	var server v1alpha1.TerdutServer
	c.get(t, "", "default", &server)
	require.Nil(t, server.DeletionTimestamp)

	t.Log("Installing again takes the server back, and the switch with it.")
	install("[" + payments + "]")
	c.runPod(t, c.deployment(t, installName).Spec.Template.Spec)
	c.kubectl(t, "patch", "terdutdeadmanswitch", "prometheus", "-n", "payments", "--type=merge", "-p", `{"spec":{"timeout":"20m"}}`)
	eventually(t, func(collect *assert.CollectT) {
		var deadman v1alpha1.TerdutDeadmanSwitch
		require.NoError(collect, c.kube.Get(t.Context(), client.ObjectKey{Namespace: "payments", Name: "prometheus"}, &deadman))
		require.Equal(collect, deadman.Generation, deadman.Status.ObservedGeneration)
		require.True(collect, meta.IsStatusConditionTrue(deadman.Status.Conditions, v1alpha1.ConditionReady))
	})
	var writes []string
	for _, request := range terdut.Requests() {
		if request.Method != http.MethodGet {
			writes = append(writes, request.Method+" "+request.Route)
		}
	}
	require.Equal(t, []string{"PUT /api/teams/{team}/deadman/switches/{id}"}, writes)
}

func TestValuesReachTheirObjectsBesideAnotherInstall(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	const name = "eu-terdut-operator"

	c.helm(t, `
image: {repository: registry.example.com/terdut-operator, tag: v1, digest: "`+digest+`"}
imagePullSecrets: [{name: registry}]
replicas: 1
controllerName: example.com/eu
resyncInterval: 5m
workers: 2
logLevel: debug
logFormat: text
extraArgs: [--context, "a: b"]
extraVolumes: [{name: roots, configMap: {name: roots}}]
extraVolumeMounts: [{name: roots, mountPath: /roots}]
podSecurityContext: {runAsUser: 1000680000}
securityContext: {readOnlyRootFilesystem: false}
serviceAccount: {name: eu-robot, annotations: {owner: platform}}
env: [{name: NO_PROXY, value: example.com}]
podLabels: {team: platform}
commonLabels: {team: everyone, site: eu}
rbac: {clusterWideSecrets: true}
podAnnotations: {owner: platform}
priorityClassName: important
nodeSelector: {zone: a}
tolerations: [{operator: Exists}]
resources: {limits: {memory: 1Gi}}
bindPolicy: {enabled: false}
exprPolicy: {enabled: false}
aggregateRoles: {enabled: false}
server:
  name: eu
  endpoint: https://terdut.invalid
  apiKeySecretRef: {name: eu, key: token}
  webhookEndpoint: http://terdut.terdut.svc
  certSecretRef: {name: eu-tls}
  headersSecretRef: {name: eu-headers}
  clusterName: prod-eu
  caPEM: |
    -----BEGIN CERTIFICATE-----
    -----END CERTIFICATE-----
`, "install", "eu", chart)

	deployment := c.deployment(t, name)
	pod := deployment.Spec.Template
	container := pod.Spec.Containers[0]
	assert.EqualValues(t, 1, *deployment.Spec.Replicas)
	assert.Equal(t, "registry.example.com/terdut-operator:v1@"+digest, container.Image)
	assert.Subset(t, container.Args, []string{
		"--controller-name=example.com/eu", "--resync-interval=5m", "--workers=2", "--log-level=debug", "--log-format=text",
		name + "-alert-sources", "--context", "a: b",
	})
	assert.Equal(t, "roots", pod.Spec.Volumes[0].ConfigMap.Name)
	assert.Equal(t, []corev1.VolumeMount{{Name: "roots", MountPath: "/roots"}}, container.VolumeMounts)
	assert.EqualValues(t, 1000680000, *pod.Spec.SecurityContext.RunAsUser)
	assert.True(t, *pod.Spec.SecurityContext.RunAsNonRoot)
	assert.False(t, *container.SecurityContext.ReadOnlyRootFilesystem)
	assert.False(t, *container.SecurityContext.AllowPrivilegeEscalation)
	require.Len(t, container.Env, 2)
	assert.Equal(t, corev1.EnvVar{Name: "NO_PROXY", Value: "example.com"}, container.Env[0])
	assert.Equal(t, "GOMEMLIMIT", container.Env[1].Name)
	assert.Equal(t, "limits.memory", container.Env[1].ValueFrom.ResourceFieldRef.Resource)
	assert.Equal(t, "1Gi", container.Resources.Limits.Memory().String())
	assert.Equal(t, "platform", pod.Labels["team"])
	assert.Equal(t, "eu", pod.Labels["site"])
	assert.Equal(t, map[string]string{"owner": "platform"}, pod.Annotations)
	assert.Equal(t, "important", pod.Spec.PriorityClassName)
	assert.Equal(t, map[string]string{"zone": "a"}, pod.Spec.NodeSelector)
	assert.Equal(t, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}, pod.Spec.Tolerations)
	assert.Equal(t, []corev1.LocalObjectReference{{Name: "registry"}}, pod.Spec.ImagePullSecrets)

	var account corev1.ServiceAccount
	c.get(t, sandbox.Namespace, "eu-robot", &account)
	assert.Equal(t, "platform", account.Annotations["owner"])
	assert.Equal(t, account.Name, pod.Spec.ServiceAccountName)
	c.requireOperatorsRights(t, account.Name, true)

	var server v1alpha1.TerdutServer
	c.get(t, "", "eu", &server)
	assert.Equal(t, v1alpha1.TerdutServerSpec{
		Endpoint:         "https://terdut.invalid",
		APIKeySecretRef:  v1alpha1.APIKeyReference{Name: "eu", Key: "token"},
		CAPEM:            "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n",
		ClusterName:      "prod-eu",
		WebhookEndpoint:  "http://terdut.terdut.svc",
		CertSecretRef:    &v1alpha1.SecretReference{Name: "eu-tls"},
		HeadersSecretRef: &v1alpha1.SecretReference{Name: "eu-headers"},
		ControllerName:   "example.com/eu",
	}, server.Spec)

	turnedOff := c.kubectl(t, "get", "-A", "-o", "name", "-l", "app.kubernetes.io/instance=eu",
		"clusterroles,secrets,networkpolicies,validatingadmissionpolicies,validatingadmissionpolicybindings")
	const role = "clusterrole.rbac.authorization.k8s.io/" + name
	assert.Equal(t, []string{role, role + "-alert-sources"}, strings.Fields(turnedOff))
}

func TestThePlatformBringsItsOwnAccountAndRoles(t *testing.T) {
	t.Parallel()
	output, err := helmOffline(t, `
rbac: {create: false}
serviceAccount: {create: false, name: robot}
image: {digest: "`+digest+`"}
bindings: [{namespace: payments}]
`, "template")

	require.NoError(t, err, output)
	assert.NotContains(t, output, "rbac.authorization.k8s.io")
	assert.NotContains(t, output, "kind: ServiceAccount")
	assert.Contains(t, output, `serviceAccountName: "robot"`)
	assert.Contains(t, output, `image: "terdut-operator@`+digest+`"`)
}

func TestTheNetworkPolicyAdmitsOnlyWhatIsListed(t *testing.T) {
	t.Parallel()
	c := sharedCluster(t)
	pod := c.deployment(t, installName).Spec.Template
	admitted := func(values string) networkingv1.NetworkPolicySpec {
		manifest, err := helmOffline(t, "networkPolicy: "+values, "template", installName, "--show-only", "templates/network-policy.yaml")
		require.NoError(t, err, manifest)
		stored, err := c.Kubectl(t.Context(), manifest, "create", "--dry-run=server", "-o", "json", "-f", "-")
		require.NoError(t, err)
		var policy networkingv1.NetworkPolicy
		require.NoError(t, json.Unmarshal([]byte(stored), &policy))
		requireSelects(t, policy.Spec.PodSelector.MatchLabels, pod.Labels)
		return policy.Spec
	}

	closed := admitted("{enabled: true}")
	assert.Equal(t, []networkingv1.PolicyType{"Ingress"}, closed.PolicyTypes)
	assert.Empty(t, closed.Ingress)

	listed := admitted("{enabled: true, metricsFrom: [{podSelector: {matchLabels: {app: prometheus}}}], egress: [{ports: [{port: 443}]}]}")
	assert.Equal(t, []networkingv1.PolicyType{"Ingress", "Egress"}, listed.PolicyTypes)
	assert.Equal(t, "prometheus", listed.Ingress[0].From[0].PodSelector.MatchLabels["app"])
	assert.Equal(t, pod.Spec.Containers[0].Ports[0].Name, listed.Ingress[0].Ports[0].Port.String())
	assert.Equal(t, 443, listed.Egress[0].Ports[0].Port.IntValue())
}

func TestHelmAndTheBinaryAgreeOnTheResyncInterval(t *testing.T) {
	t.Parallel()
	binary, err := sandbox.BuildOperator(t.Context())
	require.NoError(t, err)
	missing := filepath.Join(t.TempDir(), "kubeconfig")
	for _, interval := range []string{"0s", "0h0m", "99ms", "99.9ms", "0.05s", "100ms", "0.1s", "50ms50ms", "1h30m", "9999999h"} {
		// It checks its flags before it looks for the kubeconfig, which is missing.
		said, _ := exec.CommandContext(t.Context(), binary, "run", "--resync-interval", interval, "--kubeconfig", missing).CombinedOutput()
		refused := !strings.Contains(string(said), missing)

		output, err := helmOffline(t, "resyncInterval: "+interval, "template")

		if assert.Equal(t, refused, err != nil, "%s: %s", interval, said) && refused {
			assert.Contains(t, output, "resyncInterval "+interval)
		}
	}
}

// rendered gives the objects of `helm template`, each under its kind and name.
func rendered(t *testing.T, values string, args ...string) map[string]metav1.PartialObjectMetadata {
	t.Helper()
	output, err := helmOffline(t, values, append([]string{"template"}, args...)...)
	require.NoError(t, err, output)
	objects := map[string]metav1.PartialObjectMetadata{}
	for manifest := range strings.SplitSeq(output, "\n---\n") {
		var object metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal([]byte(manifest), &object))
		objects[object.Kind+"/"+object.Name] = object
	}
	return objects
}

// everyObject turns on all that the chart can make.
const everyObject = `
server: {endpoint: "https://terdut.example.com", apiKey: key}
bindings: [{namespace: payments}]
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
networkPolicy: {enabled: true}
`

func TestNamesAndCommonLabelsReachEveryObject(t *testing.T) {
	t.Parallel()
	for values, name := range map[string]string{
		"nameOverride: pager":                         "eu-pager",
		"nameOverride: eu":                            "eu",
		"nameOverride: pager\nfullnameOverride: 'on'": "on",
	} {
		objects := rendered(t, everyObject+"commonLabels: {cost-centre: '42'}\n"+values, "eu")

		assert.Contains(t, objects, "Deployment/"+name)
		for key, object := range objects {
			assert.Equal(t, "42", object.Labels["cost-centre"], key)
			assert.Regexp(t, `^(TerdutServer(Binding)?/default|\w+/`+name+`(-[a-z-]+)?)$`, key)
			assert.NotContains(t, key, "terdut-operator")
		}
	}
}

func TestGOMEMLIMITInEnvReplacesTheChartsOwn(t *testing.T) {
	t.Parallel()
	output, err := helmOffline(t, "env: [{name: GOMEMLIMIT, value: 90MiB}, {name: NO_PROXY}]", "template")

	require.NoError(t, err, output)
	assert.Equal(t, 1, strings.Count(output, "name: GOMEMLIMIT"))
	assert.Contains(t, output, "value: 90MiB")
}

func TestHelmLint(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"{}", everyObject} {
		output, err := helmOffline(t, values, "lint", "--strict")
		require.NoError(t, err, output)
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		`replicaCount: 1`:    "replicaCount",
		`workers: 0`:         "/workers",
		`resyncInterval: 60`: "/resyncInterval",
		`logFormat: yaml`:    "/logFormat",
		`workers: null`:      "workers",

		`extraArgs: [--resync-interval=0s]`:    "--resync-interval",
		`extraArgs: [--listen, ":9090"]`:       "--listen",
		`image: {digest: 0123abcd}`:            "/image/digest",
		`rbac: {clusterWideSecrets: "false"}`:  "/rbac/clusterWideSecrets",
		`server: {certSecretRef: {name: tls}}`: "need server.endpoint",

		`podLabels: {app.kubernetes.io/name: pager}`:       "podLabels may not hold app.kubernetes.io/name",
		`podLabels: {app.kubernetes.io/instance: pager}`:   "podLabels may not hold app.kubernetes.io/instance",
		`commonLabels: {app.kubernetes.io/name: pager}`:    "commonLabels may not hold app.kubernetes.io/name",
		`commonLabels: {app.kubernetes.io/managed-by: me}`: "commonLabels may not hold app.kubernetes.io/managed-by",
		`fullnameOverride: On Call`:                        "/fullnameOverride",
		`serviceMonitor: {enabled: "false"}`:               "/serviceMonitor/enabled",

		`server: {apiKey: key}`:                                                                          "need server.endpoint",
		`server: {endpoint: terdut.example.com, apiKey: key}`:                                            "/server/endpoint",
		`server: {endpoint: "https://terdut.example.com"}`:                                               "exactly one of server.apiKey",
		`server: {endpoint: "https://terdut.example.com", apiKey: key, apiKeySecretRef: {name: terdut}}`: "exactly one of server.apiKey",

		`bindings: [{teamNames: [payments]}]`:                                             "namespace",
		`bindings: [{namespace: payments, teamNames: [payments]}, {namespace: payments}]`: "namespace payments twice",
		// Either of these would otherwise grant every team.
		`bindings: [{namespace: payments, teamNames: []}]`:        "/bindings/0/teamNames",
		`bindings: [{namespace: payments, teamNames: null}]`:      "/bindings/0/teamNames",
		`bindings: [{namespace: payments, teamName: [payments]}]`: "teamName",
	} {
		output, err := helmOffline(t, values, "template")
		if assert.Error(t, err, values) {
			assert.Contains(t, output, want)
		}
	}
}
