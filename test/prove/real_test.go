package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// TestStoriesOnARealAPIServer shows that the cluster in memory is a fair one: each story must end the same way on both.
func TestStoriesOnARealAPIServer(t *testing.T) {
	box, err := sandbox.Start(t.Context(), sandbox.Options{WithMonitoringCRDs: true, WithoutInstall: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, box.Stop()) })

	for i, s := range stories() {
		t.Run(s.name, func(t *testing.T) {
			if !box.HasControllers && s.has(func(s step) bool { return s.deleteNamespace != "" }) {
				t.Fatal("this story needs kube-controller-manager to empty a namespace; see the sandbox in CONTRIBUTING.md")
			}
			if !s.needsDefaultInstance && !s.has(func(s step) bool { return s.deleteCRD != "" }) {
				t.Parallel()
			}
			_, want := open(t, s).tell(t, 0, "")
			tellForReal(t, s, realCluster{t, box, dynamic.NewForConfigOrDie(box.Config)}, fmt.Sprintf("s%03d", i), want)
		})
	}
}

func (s story) has(is func(step) bool) bool { return slices.ContainsFunc(s.steps, is) }

func tellForReal(t *testing.T, s story, c realCluster, name string, objects []string) {
	controllerName := name // Stories that run side by side are shards.
	if s.needsDefaultInstance {
		controllerName = v1alpha1.DefaultControllerName
	}
	r := newRun(t, s, c, name, controllerName)
	r.config.ResyncInterval, r.keyGrace, r.realClock = 2*time.Second, 0, true
	r.config.SuccessorWait = time.Millisecond
	if s.has(func(s step) bool { return s.hasty && s.apply == nil }) {
		r.config.SuccessorWait = 30 * time.Second // For a slow machine. A successor ends the wait at once.
	}
	await := func(amiss func() []string) {
		t.Helper()
		var lines []string
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); <-time.After(200 * time.Millisecond) {
			if lines = amiss(); len(lines) == 0 {
				break
			}
			c.hastenOldKeys(r.list(kindSource))
		}
		r.report(lines)
	}
	r.prepare()
	r.start(0)
	defer c.clear(r)
	await(r.unsettled)
	r.begin()
	for _, step := range s.steps {
		if r.do(step); !step.hasty {
			await(r.unseen)
		}
	}
	await(func() []string {
		if left := r.objects(); !slices.Equal(left, objects) {
			return []string{fmt.Sprintf("the cluster is left with %v, and the one in memory with %v", left, objects)}
		}
		return r.wrongEnd()
	})
}

// unseen lists the objects whose last edit or deletion the operator has not dealt with. In an outage, a deletion may wait.
func (r *run) unseen() (lines []string) {
	for _, obj := range r.managed() {
		if obj.Status.ObservedGeneration != obj.Generation || obj.DeletionTimestamp != nil && r.outage(terdut) == nil {
			lines = append(lines, fmt.Sprintf("%v is still to be dealt with: %v", obj.key(), obj.Status.Conditions))
		}
	}
	return lines
}

// realCluster gives the sandbox the methods of a memcluster.Cluster.
type realCluster struct {
	t      *testing.T
	box    *sandbox.Cluster
	client dynamic.Interface
}

func (c realCluster) Config() *rest.Config { return c.box.Config }

func (c realCluster) of(key memcluster.Key) dynamic.ResourceInterface {
	plural, _, _ := strings.Cut(crdOf(key.Kind).Name, ".")
	apiVersion, foreign := map[string]string{
		memcluster.Namespace: "v1", "Secret": "v1", memcluster.CRD: "apiextensions.k8s.io/v1",
		"AlertmanagerConfig": "monitoring.coreos.com/v1alpha1", "PrometheusRule": "monitoring.coreos.com/v1",
	}[key.Kind]
	if !foreign {
		apiVersion = "terdut.ryuvia.com/v1alpha1"
	}
	return c.client.Resource(must(schema.ParseGroupVersion(apiVersion)).WithResource(plural)).Namespace(key.Namespace)
}

func (c realCluster) check(err error) {
	if !apierrors.IsNotFound(err) {
		assert.NoError(c.t, err)
	}
}

func (c realCluster) Apply(obj *memcluster.Object) error {
	if obj.GetKind() == memcluster.CRD {
		return c.box.InstallCRDs(c.t.Context())
	}
	if namespace := (memcluster.Key{Kind: memcluster.Namespace, Name: obj.GetNamespace()}); namespace.Name != "" && c.Get(namespace) == nil {
		c.check(c.Apply(parse("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace.Name + "}}")))
	}
	_, err := c.of(memcluster.KeyOf(obj)).Apply(context.Background(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "story", Force: true})
	return err
}

func (c realCluster) Delete(key memcluster.Key, propagation metav1.DeletionPropagation) {
	if !c.box.HasControllers {
		propagation = metav1.DeletePropagationBackground // Nothing would end a deletion in the foreground.
	}
	c.check(c.of(key).Delete(context.Background(), key.Name, metav1.DeleteOptions{PropagationPolicy: &propagation}))
}

func (c realCluster) Get(key memcluster.Key) *memcluster.Object {
	obj, err := c.of(key).Get(context.Background(), key.Name, metav1.GetOptions{})
	c.check(err)
	return obj
}

func (c realCluster) List(kind string) (objects []*memcluster.Object) {
	list, err := c.of(memcluster.Key{Kind: kind}).List(context.Background(), metav1.ListOptions{})
	c.check(err)
	for i := 0; err == nil && i < len(list.Items); i++ {
		objects = append(objects, &list.Items[i])
	}
	return objects
}

// hastenOldKeys ends the ten minutes for which a replaced key works, since this clock cannot be moved.
func (c realCluster) hastenOldKeys(sources []*memcluster.Object) {
	for _, source := range sources {
		for _, list := range []string{"previous", "lastApplied/retiring"} {
			if obj := decode(must(source.MarshalJSON())); obj.isReady() {
				patch := `[{"op": "replace", "path": "/status/` + list + `/0/deleteAt", "value": "2000-01-01T00:00:00Z"}]`
				// It fails where the list is empty.
				_, _ = c.of(obj.key()).Patch(context.Background(), obj.Name, types.JSONPatchType, []byte(patch), metav1.PatchOptions{}, "status")
			}
		}
	}
}

// clear removes a story's objects, which every later story's operator would have to read.
func (c realCluster) clear(r *run) {
	r.stop()
	for _, kind := range allKinds() {
		for _, obj := range r.list(kind) {
			_, err := c.of(memcluster.KeyOf(obj)).Patch(context.Background(), obj.GetName(), types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
			c.check(err)
			c.Delete(memcluster.KeyOf(obj), metav1.DeletePropagationBackground)
		}
	}
}
