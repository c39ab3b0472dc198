package memcluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// selected gives the objects that a list or a watch asks for, and the test that chose them.
func (c *Cluster) selected(r request) (selects func(*Object) bool, objects []*Object, err error) {
	byLabel, labelErr := labels.Parse(r.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err := cmp.Or(labelErr, fieldErr); err != nil {
		return nil, nil, err
	}
	selects = func(obj *Object) bool {
		if obj == nil || obj.GetKind() != r.key.Kind || r.key.Namespace != "" && obj.GetNamespace() != r.key.Namespace {
			return false
		}
		secretType, _, _ := unstructured.NestedString(obj.Object, "type")
		return byLabel.Matches(labels.Set(obj.GetLabels())) &&
			byField.Matches(fields.Set{"metadata.name": obj.GetName(), "type": secretType})
	}
	if name, byName := byField.RequiresExactMatch("metadata.name"); byName && r.key.Namespace != "" {
		objects = []*Object{c.get(Key{r.key.Kind, r.key.Namespace, name})}
	} else {
		objects = c.list(r.key.Kind)
	}
	return selects, slices.DeleteFunc(objects, func(obj *Object) bool { return !selects(obj) }), nil
}

// watcher is the body of the reply to a watch. Its buffer has no limit, so a write never waits for a reader.
type watcher struct {
	cluster *Cluster
	kind    string
	selects func(*Object) bool
	changed *sync.Cond
	unread  bytes.Buffer
}

func (c *Cluster) watch(r request) (io.ReadCloser, error) {
	selects, objects, err := c.selected(r)
	if err != nil {
		return nil, err
	}
	w := &watcher{cluster: c, kind: r.key.Kind, selects: selects, changed: sync.NewCond(&c.mu)}
	version := strconv.FormatInt(c.version, 10)
	switch query := r.URL.Query(); {
	case query.Has("sendInitialEvents"):
		for _, obj := range objects {
			w.send(watch.Added, obj)
		}
		end := &Object{}
		end.SetGroupVersionKind(kindNamed(w.kind).resource.GroupVersion().WithKind(w.kind))
		end.SetResourceVersion(version)
		end.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		w.send(watch.Bookmark, end)
	case query.Get("resourceVersion") != version:
		return nil, apierrors.NewResourceExpired("no history is kept") // An informer then starts again.
	}
	c.watches.Insert(w)
	context.AfterFunc(r.Context(), func() { _ = w.Close() })
	return w, nil
}

// notify tells the watches of a change. Either object may be nil.
func (c *Cluster) notify(old, obj *Object) {
	c.informers.note(cmp.Or(obj, old))
	for w := range c.watches {
		switch was, is := w.selects(old), w.selects(obj); {
		case was && is:
			w.send(watch.Modified, obj)
		case is:
			w.send(watch.Added, obj)
		case was:
			last := old.DeepCopy()
			last.SetResourceVersion(strconv.FormatInt(c.version, 10))
			w.send(watch.Deleted, last)
		}
	}
}

func (w *watcher) send(what watch.EventType, obj *Object) {
	event := metav1.WatchEvent{Type: string(what), Object: runtime.RawExtension{Object: obj}}
	_ = json.NewEncoder(&w.unread).Encode(event) //nolint:errchkjson // It came from JSON.
	w.changed.Signal()
}

func (w *watcher) Read(into []byte) (int, error) {
	w.cluster.mu.Lock()
	defer w.cluster.mu.Unlock()
	for w.unread.Len() == 0 && w.cluster.watches.Has(w) {
		w.changed.Wait()
	}
	return w.unread.Read(into)
}

func (w *watcher) Close() error {
	w.cluster.mu.Lock()
	defer w.cluster.mu.Unlock()
	w.cluster.watches.Delete(w)
	w.changed.Broadcast()
	return nil
}
