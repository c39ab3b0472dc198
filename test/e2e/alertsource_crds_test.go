package e2e

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// The blank is the endpoint.
const threeSources = `
apiVersion: v1
kind: Secret
metadata: {name: terdut}
stringData: {api-key: a-key}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: default}
spec: {endpoint: %q, apiKeySecretRef: {name: terdut}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: payments}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: plain}
spec: {teamRef: {name: payments}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: routed}
spec: {teamRef: {name: payments}, route: {}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: watched}
spec: {teamRef: {name: payments}, heartbeat: {}}
`

func TestWithoutPrometheusOperatorsCRDsTheSecretWorksAndTheRestFollowsThem(t *testing.T) {
	t.Parallel()
	bare, err := sandbox.Start(t.Context(), sandbox.Options{})
	must(t, err)
	terdut := faketerdut.New(faketerdut.Options{APIKey: "a-key"})
	listener := httptest.NewServer(terdut)
	t.Cleanup(listener.Close)
	t.Cleanup(func() { must(t, bare.Stop()) })
	operator, err := bare.StartOperator(t.Context(), "--resync-interval", often.String())
	must(t, err)

	kubectl := func(stdin string, args ...string) string {
		t.Helper()
		output, err := bare.Kubectl(t.Context(), stdin, append(args, "--namespace", sandbox.Namespace)...)
		must(t, err)
		return output
	}
	// Polling goes without kubectl, which is slow to start.
	admin, err := client.New(bare.Config, client.Options{Scheme: scheme})
	must(t, err)
	var sources v1alpha1.TerdutAlertSourceList
	reasons := func() []string {
		must(t, admin.List(t.Context(), &sources))
		return show(sources.Items, func(s v1alpha1.TerdutAlertSource) (string, bool) { return s.Name + " " + ready(&s).Reason, true })
	}

	kubectl(fmt.Sprintf(threeSources, listener.URL), "create", "-f", "-")
	awaitEqual(t, "the sources", reasons, []string{"plain Applied", "routed Unsupported", "watched Unsupported"})
	says(t, "the message", ready(&sources.Items[1]).Message, "no CRD for AlertmanagerConfig", "install prometheus-operator")
	kubectl("", "get", "secrets", "plain-webhook", "routed-webhook", "watched-webhook")
	equal(t, "the switches, which nothing would feed", terdut.Snapshot().Team("payments").Switches, nil)

	kubectl("", "delete", "terdutalertsource", "routed", "--timeout", patience.String())
	equal(t, "the number of keys", len(terdut.Snapshot().Team("payments").Integrations), 2)

	must(t, bare.InstallMonitoringCRDs(t.Context()))
	awaitEqual(t, "the sources", reasons, []string{"plain Applied", "watched Applied"})
	kubectl("", "get", "alertmanagerconfig/watched-heartbeat", "prometheusrule/watched-heartbeat")
	equal(t, "the number of switches", len(terdut.Snapshot().Team("payments").Switches), 1)
	equal(t, "the faults in the log", faultsIn(operator.Log()), nil)
}

func TestTheGeneratedObjectsPassStrictValidation(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	w.edit(f.source, func() {
		f.source.Spec.Route.Matchers = []v1alpha1.RouteMatcher{
			{Name: "severity", Value: "critical|error", MatchType: "=~"}, {Name: "muted", MatchType: "="},
			{Name: "team", Value: `"search", and such`, MatchType: "!="}, {Name: "job", Value: "test-.*", MatchType: "!~"},
		}
	})
	w.awaitReady(f.source)
	w.refresh(f.children()...)

	for _, matcher := range append(f.route.Spec.Route.Matchers, f.beatRoute.Spec.Route.Matchers...) {
		must(t, matcher.Validate())
	}
	objects := []client.Object{f.rule.DeepCopy(), f.route.DeepCopy(), f.beatRoute.DeepCopy()}
	var manifests []string
	for i, object := range objects {
		kind, err := kube.GroupVersionKindFor(object)
		must(t, err)
		object.GetObjectKind().SetGroupVersionKind(kind)
		object.SetName(fmt.Sprint("copy-", i))
		object.SetResourceVersion("")
		manifest, err := yaml.Marshal(object)
		must(t, err)
		manifests = append(manifests, string(manifest))
	}
	validate := func(manifests string) error {
		_, err := cluster.Kubectl(t.Context(), manifests, "create", "--namespace", w.namespace, "--dry-run=server", "--validate=strict", "-f", "-")
		return err
	}

	all := strings.Join(manifests, "---\n")
	must(t, validate(all))
	says(t, "the verdict on a misspelling", fmt.Sprint(validate(strings.ReplaceAll(all, "groupWait", "group_wait"))), "unknown field", "group_wait")
}
