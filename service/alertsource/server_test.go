package alertsource

import (
	"cmp"
	"strings"
	"testing"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// editServer gives the fixture the client that an edit of the TerdutServer would.
func editServer(f *servicetest.Fixture[source], endpoint, webhookEndpoint string) {
	client, err := terdut.New(terdut.Config{Endpoint: endpoint, WebhookEndpoint: webhookEndpoint, APIKey: "secret"})
	servicetest.Equal(f, "the client's error", err, nil)
	f.Target.Client = client
	f.Target.ServerGeneration++
}

func TestAWebhookEndpointRewritesTheSecretAndKeepsTheKey(t *testing.T) {
	f, cluster := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Rewrite: func(body string) string { return strings.ReplaceAll(body, "created_at", "unknown") }})
	endpoint := f.Target.Client.Endpoint()
	editServer(f, endpoint, "")
	f.Ensure(applied, create)
	for _, base := range []string{"https://alerts.example.com/terdut", "https://other.example.com", ""} {
		editServer(f, endpoint, base)
		f.Ensure(applied)
		servicetest.Equal(t, "the events", f.Events, []string{`Updated: Updated Secret "prometheus-webhook"`})
		servicetest.Edit(cluster, theSecret, func(s *corev1.Secret) {
			servicetest.Equal(t, "the URL", string(s.Data[keyURL]), cmp.Or(base, endpoint)+"/api/integrations/"+f.Payments().Integrations[0].Key+"/alertmanager")
		})
	}

	// Without creation times, another endpoint may be another server, so the key cannot be trusted there.
	editServer(f, strings.Replace(endpoint, "127.0.0.1", "localhost", 1), "")
	f.Ensure(applied, create)
	f.Ensure(applied)
}

func TestANewClusterNameChangesNeitherTheKeyNorTheMatcher(t *testing.T) {
	f, cluster := newFixtureWithChildren(t)
	f.Target.ClusterName = "prod-eu"
	f.Ensure(applied)
	cluster.Wrote("PUT "+theRule, "PUT "+theRoute)
	f.Wait(2 * deadman.ReloadTime)
	f.Ensure(applied)
	servicetest.Equal(t, "the keys that are retiring", len(f.Object.Status.LastApplied.Retiring), 0)
}

// Alertmanager makes a group's key of its route's matchers and the group's labels.
func TestEachClusterHasGroupKeysOfItsOwn(t *testing.T) {
	const shared = `alertname!="TerdutHeartbeat" alertname!="InfoInhibitor"`
	for name, want := range map[string]string{"": shared, "eu": shared + ` terdut_group_key!="eu"`, "us": shared + ` terdut_group_key!="us"`} {
		f, cluster := newFixture(t)
		f.Target.ClusterName, f.Object.Spec.Route = name, &v1alpha1.Route{}
		f.Ensure(applied, create)
		servicetest.Edit(cluster, theRoute, func(config *monitoringv1alpha1.AlertmanagerConfig) {
			var matchers []string
			for _, matcher := range config.Spec.Route.Matchers {
				matchers = append(matchers, matcher.String())
			}
			servicetest.Equal(t, "the matchers", strings.Join(matchers, " "), want)
		})
	}
}
