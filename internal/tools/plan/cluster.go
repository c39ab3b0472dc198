package plan

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/simulate"
	"github.com/terdut-operator/terdut-operator/internal/simulate/memcluster"
	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// cluster is Kubernetes in memory with the operator on it, and a GitOps tool that applies and prunes.
type cluster struct {
	*memcluster.Cluster
	operator *simulate.Simulation
	servers  *servers
	applied  map[manifest.Key]*memcluster.Object
}

func newCluster(ctx context.Context, terdut *servers, now time.Time) (c *cluster, err error) {
	c = &cluster{Cluster: memcluster.New(nil), servers: terdut}
	c.operator, err = simulate.New(ctx, c.Cluster, terdut, now)
	return c, err
}

// apply brings the cluster to a version, and lets the operator come to rest.
func (c *cluster) apply(ctx context.Context, v version, ignoreSuspend bool) error {
	if err := c.assumeDaysWereWritten(); err != nil {
		return err
	}
	earlier := c.applied
	c.applied = map[manifest.Key]*memcluster.Object{}
	for key, typed := range each[manifest.Typed](v) {
		if server, ok := typed.(*v1alpha1.TerdutServer); ok {
			typed = c.servers.redirect(server)
		}
		obj, err := asApplied(key, typed)
		if err != nil {
			return err
		}
		if spec, ok := obj.Object["spec"].(map[string]any); ok && ignoreSuspend {
			delete(spec, "suspend")
		}
		switch c.applied[key] = obj; {
		case reflect.DeepEqual(obj, earlier[key]):
		case c.Get(memcluster.Key(key)) == nil:
			err = c.Restore(obj)
		default:
			obj = obj.DeepCopy()
			obj.SetUID("")
			err = c.Apply(obj)
		}
		if err != nil {
			return err
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(earlier), compareKeys) {
		if c.applied[key] == nil {
			c.Delete(memcluster.Key(key), metav1.DeletePropagationBackground)
		}
	}
	return c.operator.RunUntilIdle(ctx)
}

// assumeDaysWereWritten is for a schedule that came without its status, and found its days in a copy of Terdut. The real
// object has probably written them, and would clear them, so the plan must show that loss.
func (c *cluster) assumeDaysWereWritten() error {
	for _, stored := range c.List(refs.KindSchedule) {
		given := c.applied[manifest.Key(memcluster.KeyOf(stored))]
		if given == nil || hasField(given, "status", "lastApplied") || !hasField(stored, "status", "lastApplied", "unwritten") {
			continue
		}
		obj := stored.DeepCopy()
		unstructured.RemoveNestedField(obj.Object, "status", "lastApplied", "unwritten")
		if err := c.Restore(obj); err != nil {
			return err
		}
	}
	return nil
}

func hasField(obj *memcluster.Object, path ...string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	return found
}

// asApplied drops what another cluster has added to an object, since the operator finds its resources again by their
// names. Three things stay: the age, since the older of two objects gets a resource; the UID, since a source's resources
// are named after it; and a schedule's record of its days, which tells them from swaps.
func asApplied(key manifest.Key, typed manifest.Typed) (*memcluster.Object, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	status, _ := fields["status"].(map[string]any)
	maps.DeleteFunc(status, func(field string, _ any) bool { return field != "lastApplied" || key.Kind != "TerdutSchedule" })
	delete(fields, "metadata")
	obj := &memcluster.Object{Object: fields}
	obj.SetKind(key.Kind)
	obj.SetNamespace(key.Namespace)
	obj.SetName(key.Name)
	obj.SetUID(uidOf(key, typed))
	obj.SetCreationTimestamp(typed.GetCreationTimestamp())
	obj.SetAnnotations(typed.GetAnnotations())
	return obj, err
}

// unknownUID starts the UID of an object that has none yet. A webhook's name ends in it, and is shown without.
const unknownUID = "00000000"

func uidOf(key manifest.Key, obj manifest.Typed) types.UID {
	if uid := obj.GetUID(); uid != "" {
		return uid
	}
	return types.UID(unknownUID + "-" + converge.Digest(key.String()))
}

// add stores an object that is in no file, and so is never pruned.
func (c *cluster) add(key manifest.Key, typed manifest.Typed) error {
	obj, err := asApplied(key, typed)
	if err != nil {
		return err
	}
	obj.SetOwnerReferences(typed.GetOwnerReferences())
	return c.Restore(obj)
}
