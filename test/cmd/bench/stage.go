package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	typed "github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/typed/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	mainNamespace = "bench"
	// creators is how many objects are applied at once.
	creators = 8
)

var serverRef = v1alpha1.ServerReference{Name: mainNamespace}

// stage is a fresh cluster, on which one contestant runs at a time. Starting one is quicker than deleting a burst, and
// leaves the next contestant no events and no history in etcd.
type stage struct {
	*bench
	trial    string
	cluster  *sandbox.Cluster
	core     kubernetes.Interface
	api      typed.TerdutV1alpha1Interface
	kube     client.WithWatch
	listener *httptest.Server

	running *running
	// runs counts the profiles that were taken.
	runs int
}

func (b *bench) newStage(ctx context.Context, t trial) (*stage, error) {
	cluster, err := sandbox.Start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	s := &stage{bench: b, trial: t.name, cluster: cluster}
	if err := s.connect(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *stage) connect() (err error) {
	if s.core, err = kubernetes.NewForConfig(s.cluster.Config); err != nil {
		return err
	}
	if s.api, err = typed.NewForConfig(s.cluster.Config); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	if s.kube, err = client.NewWithWatch(s.cluster.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	version, err := s.core.Discovery().ServerVersion()
	if err == nil {
		s.kubernetes = version.GitVersion
	}
	return err
}

func (s *stage) close() error {
	err := s.cluster.Stop()
	if s.listener != nil {
		s.listener.Close()
	}
	return err
}

// record keeps and prints one of the trial's figures.
func (s *stage) record(q quantity, value float64) {
	f := figure{s.trial, q}
	s.samples[f] = append(s.samples[f], value)
	log.Printf("    %s: %s", q, number(value))
}

// site is the fake Terdut, with so many teams in mainNamespace.
type site struct {
	terdut *faketerdut.Server
	teams  int
}

// held counts the switches in the fake Terdut.
func (at *site) held() (n int) {
	for _, team := range at.terdut.Snapshot().Teams {
		n += len(team.Switches)
	}
	return n
}

// addSite has the operator make the server and the teams Ready, and stops it again. Every contestant then starts from
// the same point.
func (s *stage) addSite(ctx context.Context, teams int) (*site, error) {
	const name = mainNamespace
	key := rand.Text()
	at := &site{teams: teams, terdut: faketerdut.New(faketerdut.Options{APIKey: key, Latency: terdutLatency})}
	s.listener = httptest.NewServer(at.terdut)

	named := metav1.ObjectMeta{Name: name}
	err := errors.Join(
		s.createNamespace(ctx, name),
		create(ctx, s.core.CoreV1().Secrets(sandbox.Namespace), &corev1.Secret{
			ObjectMeta: named, StringData: map[string]string{"api-key": key},
		}),
		create(ctx, s.api.TerdutServers(), &v1alpha1.TerdutServer{ObjectMeta: named, Spec: v1alpha1.TerdutServerSpec{
			Endpoint: s.listener.URL, APIKeySecretRef: v1alpha1.APIKeyReference{Name: name},
		}}),
		create(ctx, s.api.TerdutServerBindings(name), &v1alpha1.TerdutServerBinding{
			ObjectMeta: named, Spec: v1alpha1.TerdutServerBindingSpec{ServerRef: serverRef},
		}),
		inParallel(teams, func(i int) error {
			return create(ctx, s.api.TerdutTeams(name), &v1alpha1.TerdutTeam{
				ObjectMeta: metav1.ObjectMeta{Name: teamName(i)}, Spec: v1alpha1.TerdutTeamSpec{ServerRef: serverRef},
			})
		}),
	)
	if err != nil {
		return nil, err
	}

	if err := s.start(ctx, contestant{program: operatorProgram}); err != nil {
		return nil, err
	}
	err = s.await(ctx, func() (bool, error) {
		server, serverErr := s.api.TerdutServers().Get(ctx, name, metav1.GetOptions{})
		list, err := s.api.TerdutTeams(name).List(ctx, metav1.ListOptions{})
		if err = errors.Join(serverErr, err); err != nil {
			return false, err
		}
		isPending := func(t v1alpha1.TerdutTeam) bool { return !isReady(t.Status.Status) }
		return isReady(server.Status) && !slices.ContainsFunc(list.Items, isPending), nil
	})
	return at, errors.Join(err, s.stop(ctx))
}

func teamName(i int) string { return fmt.Sprintf("team-%03d", i) }

func isReady(status v1alpha1.Status) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)
}

func switchName(i int) string { return fmt.Sprintf("switch-%05d", i) }

func newSwitch(namespace, team string, i int) *v1alpha1.TerdutDeadmanSwitch {
	return &v1alpha1.TerdutDeadmanSwitch{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: switchName(i)},
		Spec: v1alpha1.TerdutDeadmanSwitchSpec{
			TeamRef: v1alpha1.TeamReference{Name: team}, Matcher: "alertname=Watchdog,job=" + switchName(i),
			Timeout: "15m",
		},
	}
}

// feed gives each of the site's first n switches a heartbeat to find. One that is older than its switch does not make
// it Active.
func (at *site) feed(n int) {
	at.terdut.Edit(func(state *faketerdut.State) {
		for i := range n {
			state.Alerts = append(state.Alerts, faketerdut.Alert{
				TeamID: state.Team(teamName(i % at.teams)).ID, Status: "firing", StartsAt: time.Now(), ReceivedAt: time.Now(),
				Labels: map[string]string{"alertname": "Watchdog", "job": switchName(i), "severity": "none"},
			})
		}
	})
}

func (s *stage) createNamespace(ctx context.Context, name string) error {
	return create(ctx, s.core.CoreV1().Namespaces(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

type creator[T any] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
}

func create[T any](ctx context.Context, api creator[T], obj T) error {
	_, err := api.Create(ctx, obj, metav1.CreateOptions{})
	return err
}

func inParallel(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(creators)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
