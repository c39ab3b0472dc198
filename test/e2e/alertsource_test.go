package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
)

// awaitNewKey waits until the Secret holds a working URL other than the old one, and the source knows it.
func (w *world) awaitNewKey(f family, old string) {
	w.t.Helper()
	w.await(f.secret, "to hold a new URL", func() bool { return f.url() != old && slices.Contains(w.terdut.webhookURLs(), f.url()) })
	w.await(f.source, "to be Ready with it", func() bool {
		return ready(f.source).Status == metav1.ConditionTrue && fmt.Sprint(f.source.Status.IntegrationID) == f.secret.Annotations["terdut.ryuvia.com/integration-id"]
	})
}

// retireAt brings forward the end of the keys that a source has replaced.
func (w *world) retireAt(source *v1alpha1.TerdutAlertSource, moment time.Time) {
	w.t.Helper()
	w.editStatus(source, func() {
		for i := range source.Status.LastApplied.Retiring {
			source.Status.LastApplied.Retiring[i].DeleteAt = metav1.NewTime(moment)
		}
	})
}

func TestTheSecretHoldsAWorkingURLAndNothingElse(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withClusterName("staging"))
	w.readyTeam("payments")
	f := familyOf(w.alertSource("payments", "prometheus"))
	w.apply(f.source)

	w.refresh(f.secret)
	// Alertmanager would take a trailing newline for part of the key.
	equal(t, "the Secret", f.secret.Data, map[string][]byte{"url": []byte(w.terdut.webhookURLs()[0])})
	equal(t, "the children", described(w.generated()...), described(f.secret))
	integration := w.terdut.team("payments").Integrations[0]
	equal(t, "the integration's name", integration.Name, fmt.Sprintf("staging/%s/prometheus-%.8s", w.namespace, f.source.UID))
	equal(t, "status.integrationID", f.source.Status.IntegrationID, integration.ID)
	equal(t, "status.secretName", f.source.Status.SecretName, f.secret.Name)
	equal(t, "Active, with no heartbeat to speak of", condition(f.source, v1alpha1.ConditionActive), metav1.Condition{})

	sendWebhook(t, f.url(), map[string]string{"alertname": "DiskFull"})
	equal(t, "the incidents", w.terdut.openIncidents(), []string{"payments: DiskFull"})
}

func TestALostSecretGetsANewKeyAndTheOldOneWorksTenMinutesMore(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	old, lost := f.url(), time.Now().Truncate(time.Second)

	w.delete(f.secret)
	w.awaitNewKey(f, old)
	w.terdut.expectRoutes(createIntegration)
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{old, f.url()})
	retiring := f.source.Status.LastApplied.Retiring
	equal(t, "the number of keys that retire", len(retiring), 1)
	if from := retiring[0].DeleteAt.Add(-10 * time.Minute); from.Before(lost) || from.After(time.Now()) {
		t.Fatalf("the Secret was lost at %s, and the old key ends at %s", lost, retiring[0].DeleteAt)
	}

	// The date survives a restart, and is kept with no drift check to prompt it.
	w.stopOperator()
	end := time.Now().Add(5 * time.Second).Truncate(time.Second)
	w.retireAt(f.source, end)
	w.startOperator()
	w.await(f.source, "to have no key left to retire", func() bool { return len(f.source.Status.LastApplied.Retiring) == 0 })
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{f.url()})
	w.terdut.expectWrites("DELETE /api/teams/1/integrations/1")
	if deleted := w.terdut.timesOf(deleteIntegration)[0]; deleted.Before(end) {
		t.Errorf("the old key was deleted at %s, before %s", deleted, end)
	}
}

func TestAnEditedSecretIsRestoredAndCostsAKeyOnlyIfTheKeyIsGone(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	url := f.url()

	for _, edited := range []map[string][]byte{
		{"url": []byte(url + "\n")},
		{"url": []byte(strings.Replace(url, "http://", "https://", 1))},
		{"url": []byte(url), "note": []byte("mine")},
	} {
		w.edit(f.secret, func() { f.secret.Data = edited })
		w.await(f.secret, "to be restored", func() bool { return f.url() == url && len(f.secret.Data) == 1 })
	}
	w.terdut.expectWrites()

	w.edit(f.secret, func() { f.secret.Data["url"] = []byte(strings.Replace(url, "/alertmanager", "X/alertmanager", 1)) })
	w.awaitNewKey(f, url)
	w.terdut.expectRoutes(createIntegration)

	// A key that is still retiring goes with its source.
	w.remove(f.source)
	w.terdut.expectRoutes(deleteSwitch, deleteIntegration, deleteIntegration)
	equal(t, "the working URLs", w.terdut.webhookURLs(), nil)
	equal(t, "the children", w.generated(), nil)
}

func TestASecretPointedAtAnotherSourcesIntegrationCannotRetireIt(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	other := familyOf(w.alertSource("payments", "loki"))
	w.apply(other.source)
	w.refresh(other.secret)
	old := f.url()

	w.edit(f.secret, func() { f.secret.Annotations, f.secret.Data = other.secret.Annotations, other.secret.Data })
	w.await(f.secret, "to let go of the other's URL", func() bool { return f.url() != other.url() })
	w.awaitNewKey(f, old)
	w.remove(f.source)
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{other.url()})
}

func TestALostReplyToAReplacementLeavesTheOldKeyAndOneNewOne(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withProfile(faketerdut.NoCreatedAt))
	f := w.readyFamily()
	old := f.url()

	w.terdut.Inject(faketerdut.Fault{Method: http.MethodPost, Route: integrationsRoute, Times: 1, Drop: true})
	w.delete(f.secret)
	w.awaitNewKey(f, old)
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{old, f.url()})
	w.terdut.expectWrites("POST /api/teams/1/integrations", "DELETE /api/teams/1/integrations/2", "POST /api/teams/1/integrations")
}

func TestRenamingTheSecretKeepsTheKey(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	url := f.url()

	w.edit(f.source, func() { f.source.Spec.SecretName = "hook" })
	w.awaitReady(f.source)
	f.secret = &corev1.Secret{ObjectMeta: w.meta("hook")}
	w.refresh(f.children()...)
	equal(t, "the children", described(w.generated()...), described(f.children()...))
	equal(t, "the URL", f.url(), url)
	equal(t, "status.secretName", f.source.Status.SecretName, "hook")
	equal(t, "what the route reads", urlSources(f), []string{"hook/url", "hook/url"})
	w.terdut.expectWrites()
}

// urlSources gives the Secret and key of each of the routes' webhooks.
func urlSources(f family) []string {
	var sources []string
	for _, receiver := range append(f.route.Spec.Receivers, f.beatRoute.Spec.Receivers...) {
		for _, webhook := range receiver.WebhookConfigs {
			sources = append(sources, webhook.URLSecret.Name+"/"+webhook.URLSecret.Key)
		}
	}
	return sources
}

func TestARestoredSourceKeepsItsKeyOnlyIfItsSecretIsRestoredToo(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f := w.readyFamily()
	url, integration := f.url(), w.terdut.team("payments").Integrations[0].Name
	restore := func(children ...client.Object) {
		t.Helper()
		w.stopOperator()
		w.lose(append(f.children(), f.source)...)
		for _, child := range children {
			child.SetOwnerReferences(nil) // As backup tools do, since the owner gets a new UID.
		}
		w.create(append(children, f.source)...)
		w.startOperator()
		w.awaitReady(f.source)
		w.refresh(f.children()...)
		for _, child := range f.children() {
			equal(t, describe(child)+" belongs to the new object", metav1.IsControlledBy(child, f.source), true)
		}
		sendWebhook(t, f.url(), f.heartbeat())
		equal(t, "the incidents, which a heartbeat that no switch knew would open", w.terdut.openIncidents(), nil)
	}

	restore(f.children()...)
	equal(t, "the URL", f.url(), url)
	w.terdut.expectRoutes(updateSwitch) // Its matcher holds the UID.

	// The first integration could now be another cluster's, for all that anyone can tell.
	restore()
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{url, f.url()})
	equal(t, "the type of the event", w.awaitEvent(f.source, "Duplicate", integration).Type, corev1.EventTypeWarning)
	w.terdut.expectRoutes(createIntegration, updateSwitch)
}

func TestAURLMadeByHandServesOnAServerWithoutIntegrationRoutes(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withProfile(faketerdut.SwitchesOnly))
	team := w.team("payments")
	team.Spec.TeamID = w.terdut.addTeam("payments")
	w.terdut.Edit(func(s *faketerdut.State) { payments(*s).Integrations = []faketerdut.Integration{{Name: byHand}} })
	url := w.terdut.webhookURLs()[0]
	hook := &corev1.Secret{ObjectMeta: w.meta("hook"), Data: map[string][]byte{"address": []byte(url)}}
	f := w.family("payments", "prometheus")
	f.source.Spec.ExistingURLSecretRef = &v1alpha1.SecretKeyReference{Name: "hook", Key: "address"}

	w.create(team, f.source)
	w.awaitReason(f.source, v1alpha1.ReasonSecretNotFound, "hook", "address")
	equal(t, "the children", w.generated(), nil)

	w.create(hook)
	version := hook.ResourceVersion
	w.awaitReady(f.source)
	w.refresh(f.route, f.beatRoute, f.rule)
	equal(t, "the children", described(w.generated()...), described(f.route, f.beatRoute, f.rule, f.deadman))
	equal(t, "what the route reads", urlSources(f), []string{"hook/address", "hook/address"})
	sendWebhook(t, url, f.heartbeat())
	equal(t, "the switch is fed", w.terdut.team("payments").Switches[0].LastHeartbeat.IsZero(), false)

	// The URL goes on working and this server lists no alerts, so the switch would stay for minutes.
	w.refresh(f.deadman)
	w.edit(f.deadman, func() { f.deadman.Annotations["terdut.ryuvia.com/key-revoked"] = "true" })
	w.remove(f.source)
	w.terdut.expectRoutes(createSwitch, deleteSwitch)
	w.refresh(hook)
	equal(t, "the version of the Secret", hook.ResourceVersion, version)
}

func TestChangingToAURLMadeByHandRetiresTheGeneratedKey(t *testing.T) {
	w := newWorld(t)
	f := w.readyFamily()
	old := f.url()
	w.terdut.Edit(func(s *faketerdut.State) {
		payments(*s).Integrations = append(payments(*s).Integrations, faketerdut.Integration{Name: byHand})
	})
	url := w.terdut.webhookURLs()[1]
	w.create(&corev1.Secret{ObjectMeta: w.meta("hook"), Data: map[string][]byte{"url": []byte(url)}})

	w.edit(f.source, func() {
		f.source.Spec.ExistingURLSecretRef = &v1alpha1.SecretKeyReference{Name: f.secret.Name, Key: "url"}
	})
	w.awaitReason(f.source, v1alpha1.ReasonInvalidSpec, "spec.existingURLSecretRef", "secretName")

	w.edit(f.source, func() { f.source.Spec.ExistingURLSecretRef.Name = "hook" })
	w.awaitReady(f.source)
	equal(t, "the children", described(w.generated()...), described(f.route, f.beatRoute, f.rule, f.deadman))
	equal(t, "the working URLs", w.terdut.webhookURLs(), []string{old, url})

	w.retireAt(f.source, time.Now())
	awaitEqual(t, "the working URLs", w.terdut.webhookURLs, []string{url})
	w.terdut.expectRoutes(deleteIntegration)
}
