//go:build pod && linux

package pod

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

var (
	image = flag.String("image", "", "the name of the image in oci.tar and docker.tar")
	tag   = flag.String("tag", "", "its tag")
)

const (
	namespace = "terdut-system"
	apiKey    = "pod-test-key"
	// Pods reach the node at this address, which node.sh sets up.
	terdutAddress = "10.96.0.1:8080"
)

const restrictedNamespace = `
apiVersion: v1
kind: Namespace
metadata:
  name: ` + namespace + `
  labels: {pod-security.kubernetes.io/enforce: restricted}
`

const teamAndSwitch = `
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: platform}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutDeadmanSwitch
metadata: {name: prometheus}
spec: {teamRef: {name: platform}, matcher: alertname=Watchdog, timeout: %dm}
`

func TestInstallUpgradeAndUninstall(t *testing.T) {
	awaitNode(t)
	terdut := startTerdut(t)

	importImage(t, "oci.tar")
	name := importedName(t)
	apply(t, "the namespace exists", restrictedNamespace)
	require.NoError(t, helm("install", "chart", "--set-string", "image.repository="+*image+",image.tag="+*tag,
		"--set", "image.pullPolicy=Never,bindings[0].namespace=default,podLabels.revision=first",
		"--set", "server.endpoint=http://"+terdutAddress+",server.apiKey="+apiKey))
	await(t, "two replicas are ready", podsAre("first=true first=true"))

	minutes := 15
	id := setTimeout(t, terdut, minutes)
	await(t, "the switch is Ready", prints("True", "get", "terdutdeadmanswitch", "prometheus",
		"-o", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`))

	// The new pods get their image from the archive for Docker, so that both forms have run.
	ctr(t, "remove", name)
	importImage(t, "docker.tar")
	require.Equal(t, name, importedName(t))
	upgrade := make(chan error, 1)
	go func() { upgrade <- helm("upgrade", "chart", "--reuse-values", "--set", "podLabels.revision=second") }()
	for len(upgrade) == 0 {
		minutes++
		require.Equal(t, id, setTimeout(t, terdut, minutes), "the switch was replaced")
	}
	require.NoError(t, <-upgrade)
	await(t, "only the new replicas remain", podsAre("second=true second=true"))
	require.Equal(t, id, setTimeout(t, terdut, minutes+1), "the switch was replaced")

	before := terdut.Snapshot()
	require.NoError(t, helm("uninstall"))
	await(t, "the pods are gone", podsAre(""))
	require.Equal(t, before, terdut.Snapshot(), "uninstalling changed Terdut")
}

func startTerdut(t *testing.T) *faketerdut.Server {
	t.Helper()
	terdut := faketerdut.New(faketerdut.Options{APIKey: apiKey})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", terdutAddress)
	require.NoError(t, err)
	go func() { _ = http.Serve(listener, terdut) }() // It ends with the node.
	return terdut
}

// importedName returns containerd's full name for the operator's image.
func importedName(t *testing.T) string {
	t.Helper()
	names := strings.Fields(ctr(t, "list", "--quiet"))
	found := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, *image+":"+*tag) })
	require.NotEqual(t, -1, found, "%s:%s was not imported under its name: %s", *image, *tag, names)
	return names[found]
}

func helm(verb string, args ...string) error {
	common := []string{verb, "terdut-operator", "--namespace", namespace, "--wait", "--timeout", patience.String()}
	_, err := run("", "helm", append(common, args...)...)
	return err
}

// podsAre checks each pod's revision and readiness.
func podsAre(want string) func() error {
	return prints(want, "get", "pods", "--namespace", namespace,
		"-o", "jsonpath={range .items[*]}{.metadata.labels.revision}={.status.containerStatuses[0].ready} {end}")
}

// setTimeout applies the switch, and returns its id once it is the only one in Terdut and has that timeout.
func setTimeout(t *testing.T, terdut *faketerdut.Server, minutes int) (id int64) {
	t.Helper()
	apply(t, fmt.Sprintf("%dm is applied", minutes), fmt.Sprintf(teamAndSwitch, minutes))
	await(t, fmt.Sprintf("%dm is in Terdut", minutes), func() error {
		teams := terdut.Snapshot().Teams
		if len(teams) != 1 || len(teams[0].Switches) != 1 || teams[0].Switches[0].TimeoutSeconds != int64(minutes)*60 {
			return fmt.Errorf("the teams are %+v", teams)
		}
		id = teams[0].Switches[0].ID
		return nil
	})
	return id
}
