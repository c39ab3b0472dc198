package controller

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	kooper "github.com/spotahome/kooper/v2/controller"
	kooperlog "github.com/spotahome/kooper/v2/log"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// reconcilesForThreeEnqueues runs a real kooper controller on our retriever.
func reconcilesForThreeEnqueues(t *testing.T, disableResync bool) (reconciles int) {
	const key = "monitoring/prometheus"
	store, queue := cache.NewStore(cache.MetaNamespaceKeyFunc), workqueue.NewTyped[string]()
	if err := store.Add(keyOnlyObject(key)); err != nil {
		t.Fatal(err)
	}
	gone := make(chan string, 1)
	r := newRetriever(store, queue, func(key string) { gone <- key })
	handled := make(chan struct{}, 10)
	controller, err := kooper.New(&kooper.Config{
		Name: "test", Logger: kooperlog.Dummy, DisableResync: disableResync, ResyncInterval: 700 * time.Millisecond,
		Retriever: kooper.MustRetrieverFromListerWatcher(r.listWatch()),
		Handler:   kooper.HandlerFunc(func(context.Context, runtime.Object) error { handled <- struct{}{}; return nil }),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer queue.ShutDown()
	go r.feed(t.Context())
	go func() { _ = controller.Run(t.Context()) }()
	<-handled // for the initial list

	// client-go resyncs a handler at most once a second, so the first check finds it not due, and
	// from then on takes each event of an unchanged version for a resync that it did not ask for.
	time.Sleep(time.Second)
	for range 3 {
		queue.Add(key)
		synctest.Wait()
	}
	reconciles = len(handled)

	if err := store.Delete(keyOnlyObject(key)); err != nil {
		t.Fatal(err)
	}
	queue.Add(key)
	if got := <-gone; got != key {
		t.Errorf("%q was cleaned up, want %q", got, key)
	}
	return reconciles
}

func TestEveryEnqueueReachesTheHandlerOnlyWithoutAResync(t *testing.T) {
	for disableResync, want := range map[bool]int{true: 3, false: 0} {
		synctest.Test(t, func(t *testing.T) {
			if got := reconcilesForThreeEnqueues(t, disableResync); got != want {
				t.Errorf("DisableResync %t: %d reconciles, want %d", disableResync, got, want)
			}
		})
	}
}
