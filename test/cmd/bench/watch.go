package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// state is what a trial waits for in each object.
type state func(watch.EventType, v1alpha1.Status) bool

func ready(_ watch.EventType, status v1alpha1.Status) bool { return isReady(status) }

func readyAfterEdit(_ watch.EventType, status v1alpha1.Status) bool {
	return isReady(status) && status.ObservedGeneration > 1
}

func gone(event watch.EventType, _ v1alpha1.Status) bool { return event == watch.Deleted }

// watchUntil is the one clock of all trials. It calls act, and gives the first moment at which so many more switches
// are in the wanted state together.
func (s *stage) watchUntil(
	ctx context.Context, objects int, wanted state, act func() error,
) (finished time.Time, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	count := &tally{wanted: wanted, reached: sets.New[types.UID](), finished: make(chan time.Time, 1)}
	if err := s.watchSwitches(ctx, count); err != nil {
		return finished, err
	}
	count.expect(objects)

	if err := act(); err != nil {
		return finished, err
	}
	select {
	case finished = <-count.finished:
		return finished, nil
	case <-s.running.Exited():
		return finished, s.explain(errExited)
	case <-ctx.Done():
		return finished, s.explain(fmt.Errorf("waiting for %d objects: %w", objects, context.Cause(ctx)))
	}
}

func (s *stage) watchSwitches(ctx context.Context, count *tally) error {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("TerdutDeadmanSwitchList"))
	if err := s.kube.List(ctx, list); err != nil {
		return err
	}
	for _, obj := range list.Items {
		count.see(watch.Added, &obj)
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return s.kube.Watch(ctx, list, &client.ListOptions{Raw: &options})
		},
	})
	if err != nil {
		return err
	}
	go func() {
		for event := range watcher.ResultChan() {
			if obj, ok := event.Object.(*unstructured.Unstructured); ok {
				count.see(event.Type, obj)
			}
		}
	}()
	return nil
}

// tally counts the objects that are in the wanted state.
type tally struct {
	wanted state
	// finished gets the first moment at which the goal was reached.
	finished chan time.Time

	mu      sync.Mutex
	reached sets.Set[types.UID]
	goal    int
}

func (t *tally) expect(more int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.goal = t.reached.Len() + more
}

func (t *tally) see(event watch.EventType, obj *unstructured.Unstructured) {
	var parts struct {
		Status v1alpha1.Status `json:"status"`
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &parts)

	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil || !t.wanted(event, parts.Status) {
		t.reached.Delete(obj.GetUID())
		return
	}
	t.reached.Insert(obj.GetUID())
	if t.reached.Len() == t.goal {
		t.goal = 0
		t.finished <- time.Now()
	}
}
