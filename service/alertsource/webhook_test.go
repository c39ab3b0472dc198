package alertsource

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/internal/servicetest"
	"github.com/terdut-operator/terdut-operator/service/child"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/deadman"
)

// sorter is a service that only calls readWebhook.
type sorter struct {
	converge.Service[source]
	secret *corev1.Secret
	sorted []string
}

func (s *sorter) Ensure(ctx context.Context, scope converge.Scope, obj source) (converge.Result, error) {
	return scope.Converge(ctx, func(ctx context.Context, reader *converge.Reader) (converge.Plan, error) {
		w, err := readWebhook(ctx, scope, reader, obj, child.Owned[*corev1.Secret]{Current: s.secret})
		if err != nil {
			return converge.Plan{}, err
		}
		if w.current.ID != 0 {
			s.sorted = append(s.sorted, fmt.Sprintf("%d is current", w.current.ID))
		}
		for _, old := range w.replaced {
			s.sorted = append(s.sorted, fmt.Sprintf("%d retires in %s", old.ID, old.DeleteAt.Sub(scope.Now).Round(time.Minute)))
		}
		for _, keyless := range w.keyless {
			s.sorted = append(s.sorted, fmt.Sprintf("%d is keyless", keyless.ID))
		}
		for _, name := range w.namesakes {
			s.sorted = append(s.sorted, name+" is a namesake")
		}
		return converge.Plan{}, nil
	})
}

func TestWhatEachIntegrationIsToASource(t *testing.T) {
	const (
		ours      = "pay/prometheus-11111111"
		restored  = "pay/prometheus-00000000" // made for the same name under another UID
		neighbour = "pay/prometheus-eu-33333333"
		creating  = -1 // The status has a name, and no id yet.
	)
	type list = []string
	undated := func(s *corev1.Secret) { s.Annotations[annotationCreatedAt] = "" }
	moved := func(s *corev1.Secret) {
		s.Data[keyURL] = []byte("https://old.example.com/api/integrations/key/alertmanager")
	}
	for name, c := range map[string]struct {
		// integrations have the ids 1, 2 and so on, by which the next three refer to them.
		integrations                 list
		inSecret, recorded, retiring int64
		editSecret                   func(*corev1.Secret)
		givenURL                     bool
		want                         list
	}{
		"the Secret's":                     {integrations: list{ours, "by hand"}, inSecret: 1, recorded: 1, want: list{"1 is current"}},
		"restored with its Secret":         {integrations: list{restored}, inSecret: 1, want: list{"1 is current"}},
		"restored without it":              {integrations: list{restored, neighbour}, want: list{restored + " is a namesake"}},
		"a Secret pointed at a neighbour":  {integrations: list{neighbour}, inSecret: 1},
		"a lost Secret":                    {integrations: list{ours}, recorded: 1, want: list{"1 retires in 10m0s"}},
		"a lost Secret and status":         {integrations: list{ours}, want: list{"1 retires in 10m0s"}},
		"a lost Secret after a restore":    {integrations: list{restored}, recorded: 1, want: list{"1 retires in 10m0s"}},
		"an edited key":                    {integrations: list{restored}, inSecret: 1, editSecret: func(s *corev1.Secret) { s.Data = nil }, want: list{"1 retires in 10m0s"}},
		"a URL that is now given":          {integrations: list{ours}, inSecret: 1, recorded: 1, givenURL: true, want: list{"1 retires in 10m0s"}},
		"one that is retiring already":     {integrations: list{ours, ours}, inSecret: 2, recorded: 2, retiring: 1, want: list{"2 is current", "1 retires in 3m0s"}},
		"one from before the present key":  {integrations: list{ours, ours}, inSecret: 2, recorded: 2, want: list{"2 is current", "1 retires in 10m0s"}},
		"one from after the present key":   {integrations: list{ours, ours}, inSecret: 1, recorded: 1, want: list{"1 is current", "2 is keyless"}},
		"a create that never finished":     {integrations: list{ours}, recorded: creating, want: list{"1 is keyless"}},
		"a create that reached the Secret": {integrations: list{ours}, inSecret: 1, recorded: creating, want: list{"1 is current"}},
		"another endpoint":                 {integrations: list{ours}, inSecret: 1, editSecret: moved, want: list{"1 is current"}},
		"undated":                          {integrations: list{ours}, inSecret: 1, editSecret: undated, want: list{"1 is current"}},
		"undated, during a create":         {integrations: list{ours}, inSecret: 1, recorded: creating, editSecret: undated, want: list{"1 retires in 10m0s"}},
		"undated, another endpoint":        {integrations: list{ours}, inSecret: 1, editSecret: func(s *corev1.Secret) { undated(s); moved(s) }, want: list{"1 retires in 10m0s"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, obj := &sorter{}, newSource()
			f := servicetest.New(t, s, obj, &obj.Status.ManagedStatus)
			identities := map[int64]v1alpha1.Identity{creating: {Name: ours}}
			f.Terdut.Edit(func(state *faketerdut.State) {
				for i, name := range c.integrations {
					id := int64(i + 1)
					identities[id] = v1alpha1.Identity{ID: id, Name: name, CreatedAt: f.Now.UTC().Format(time.RFC3339Nano)}
					state.Teams[0].Integrations = append(state.Teams[0].Integrations, faketerdut.Integration{Name: name})
				}
			})
			if c.inSecret != 0 {
				s.secret = webhookSecret(f.Target.Client, nil, identities[c.inSecret], "key")
			}
			if c.editSecret != nil {
				c.editSecret(s.secret)
			}
			if c.recorded != 0 {
				obj.Status.Remote = &v1alpha1.Remote{Server: f.Target.Server, Team: f.Target.Team, Identity: identities[c.recorded]}
			}
			if c.retiring != 0 {
				old := v1alpha1.RetiringIntegration{Identity: identities[c.retiring]}
				old.DeleteAt.Time = f.Now.Add(3 * time.Minute)
				obj.Status.LastApplied = &v1alpha1.AppliedAlertSource{Retiring: []v1alpha1.RetiringIntegration{old}}
			}
			if c.givenURL {
				obj.Spec.ExistingURLSecretRef = &v1alpha1.SecretKeyReference{}
			}
			f.Ensure(applied)
			servicetest.Equal(t, "the integrations", s.sorted, c.want)
		})
	}
}

func TestAGivenURLNeedsNoIntegrationRoutes(t *testing.T) {
	f, cluster := newFixture(t)
	f.Terdut.Inject(faketerdut.Fault{Route: "/api/teams/{team}/integrations", Status: http.StatusNotFound})
	f.Object.Spec.ExistingURLSecretRef = &v1alpha1.SecretKeyReference{Name: "given", Key: "url"}
	f.Ensure(v1alpha1.ReasonSecretNotFound)
	servicetest.Edit(cluster, "Secret/given", func(s *corev1.Secret) { s.Data = map[string][]byte{"url": []byte("https://terdut.example.com/hook")} })
	f.Ensure(applied)
	cluster.Wrote()
}

// newRotatedFixture has the key of integration 2 in its Secret, and that of 1 retiring.
func newRotatedFixture(t *testing.T) *servicetest.Fixture[source] {
	f, cluster := newFixture(t)
	f.Ensure(applied, create)
	cluster.Remove(theSecret)
	f.Ensure(applied, create)
	return f
}

// expectRetirement follows the key of integration 1 to its end.
func expectRetirement(f *servicetest.Fixture[source]) {
	f.Helper()
	f.Wait(deadman.ReloadTime - time.Minute)
	f.Ensure(applied)
	f.Wait(time.Minute)
	f.Ensure(applied, revoke+"1")
	servicetest.Equal(f, "keys still retiring", len(f.Object.Status.LastApplied.Retiring), 0)
	f.Restart()
	f.Ensure(applied)
}

func TestAReplacedKeyWorksUntilAlertmanagerHasReloaded(t *testing.T) {
	expectRetirement(newRotatedFixture(t))
}

func TestARetiringKeyThatACutListLacksIsStillRevokedAndThenForgotten(t *testing.T) {
	f := newRotatedFixture(t)
	f.Terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: true, MaxRows: 1})
	expectRetirement(f)
}

func TestADeletionRevokesARetiringKeyThatACutListLacks(t *testing.T) {
	f := newRotatedFixture(t)
	f.Terdut.SetQuirks(faketerdut.Quirks{ReverseOrder: true, MaxRows: 1})
	f.Delete(applied, revoke+"2", revoke+"1")
}

func TestAnIntegrationThatIsNotListedIsMadeAgainOnceItsKeyIsRefused(t *testing.T) {
	f, _ := newFixture(t)
	f.Ensure(applied, create)
	show := f.Terdut.Inject(faketerdut.Fault{Method: http.MethodGet, Route: "/api/teams/{team}/integrations", Rewrite: func(string) string { return "[]" }})
	f.Ensure(v1alpha1.ReasonNotListed, create)
	probe := "POST /api/integrations/" + f.Payments().Integrations[1].Key + "/alertmanager"
	f.Ensure(v1alpha1.ReasonNotListed, probe)
	servicetest.Equal(t, "the alerts", f.Terdut.Snapshot().Alerts, nil)

	show()
	f.Terdut.Edit(func(s *faketerdut.State) { s.Team("payments").Integrations = nil })
	f.Ensure(applied, probe, create)
}

func TestASourceIsNotGivenItsOwnURLAndThenRevokesIt(t *testing.T) {
	f, cluster := newFixture(t)
	f.Ensure(applied, create)
	var url []byte
	servicetest.Edit(cluster, theSecret, func(s *corev1.Secret) { url = s.Data[keyURL] })
	servicetest.Edit(cluster, "Secret/copy", func(s *corev1.Secret) { s.Data = map[string][]byte{"url": url} })
	f.Object.Spec.ExistingURLSecretRef = &v1alpha1.SecretKeyReference{Name: "copy", Key: "url"}
	for range 2 {
		f.Ensure(v1alpha1.ReasonInvalidSpec)
		f.Wait(deadman.ReloadTime)
	}
}
