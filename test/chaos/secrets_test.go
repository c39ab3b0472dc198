package chaos

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// secrets holds every key and secret topic that there ever was, and all the text in which none may show.
type secrets struct {
	mu     sync.Mutex
	values map[string]bool
	texts  map[string][]string // by where they were found
}

func newSecrets() *secrets { return &secrets{values: map[string]bool{}, texts: map[string][]string{}} }

func (s *secrets) generate() string {
	value := rand.Text()
	s.keep(value)
	return value
}

func (s *secrets) keep(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values[value] = true
}

func (s *secrets) published(where, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts[where] = append(s.texts[where], text)
}

var watchedKinds = []client.Object{
	&v1alpha1.TerdutServer{}, &v1alpha1.TerdutServerBinding{}, &v1alpha1.TerdutUser{}, &v1alpha1.TerdutTeam{},
	&v1alpha1.TerdutDeadmanSwitch{}, &v1alpha1.TerdutEscalationRule{}, &v1alpha1.TerdutSchedule{}, &v1alpha1.TerdutAlertSource{},
	&corev1.Event{},
}

// watchForLeaks keeps each version of each object and event, since a message about a fault is soon replaced.
func (w *world) watchForLeaks() {
	ctx := w.t.Context()
	watches, err := cache.New(w.cluster.Config, cache.Options{Scheme: w.kube.Scheme(), DefaultTransform: cache.TransformStripManagedFields()})
	require.NoError(w.t, err)
	for _, kind := range watchedKinds {
		keep := func(obj any) {
			if text, err := json.Marshal(obj); err == nil {
				w.secrets.published(kindOf(kind), string(text))
			}
		}
		informer, err := watches.GetInformer(ctx, kind)
		require.NoError(w.t, err)
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: keep, UpdateFunc: func(_, obj any) { keep(obj) }})
		require.NoError(w.t, err)
	}
	go func() { _ = watches.Start(ctx) }() // If it fails, expectNoLeak finds nothing to search.
}

func (w *world) expectNoLeak() {
	s := w.secrets
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kind := range watchedKinds {
		require.NotEmpty(w.t, s.texts[kindOf(kind)], "no %s was seen", kindOf(kind))
	}
	for where, texts := range s.texts {
		all := strings.Join(texts, "\n")
		for value := range s.values {
			if i := strings.Index(all, value); i >= 0 {
				w.t.Errorf("A secret shows in %s: %s", where, all[max(0, i-300):i+len(value)])
			}
		}
	}
}
