package plan

import (
	"context"
	"maps"
	"reflect"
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
	applied  map[manifest.Key]manifest.Typed
}

func newCluster(ctx context.Context, terdut *servers, now time.Time) (c *cluster, err error) {
	c = &cluster{Cluster: memcluster.New(nil), servers: terdut}
	c.operator, err = simulate.New(ctx, c.Cluster, terdut, now)
	return c, err
}

// apply brings the cluster to a version, and lets the operator come to rest. It writes only the objects that differ
// from those of the last call.
func (c *cluster) apply(ctx context.Context, objects map[manifest.Key]manifest.Typed) error {
	if err := c.assumeDaysWereWritten(); err != nil {
		return err
	}
	for _, key := range sortedKeys(objects) {
		if earlier := c.applied[key]; earlier == nil || !reflect.DeepEqual(earlier, objects[key]) {
			if err := c.write(key, objects[key]); err != nil {
				return err
			}
		}
	}
	for _, key := range sortedKeys(c.applied) {
		if objects[key] == nil {
			c.Delete(memcluster.Key(key), metav1.DeletePropagationBackground)
		}
	}
	c.applied = objects
	return c.operator.RunUntilIdle(ctx)
}

func (c *cluster) write(key manifest.Key, typed manifest.Typed) error {
	if server, ok := typed.(*v1alpha1.TerdutServer); ok {
		typed = c.servers.redirect(server)
	}
	obj, err := asApplied(key, typed)
	if err != nil {
		return err
	}
	if c.Get(memcluster.Key(key)) == nil {
		return c.Restore(obj)
	}
	obj.SetUID("") // The stored object keeps its own.
	return c.Apply(obj)
}

// assumeDaysWereWritten is for a schedule that came without its status, and found its days in a copy of Terdut. The
// real object has probably written them, and would clear them, so the plan must show that loss.
func (c *cluster) assumeDaysWereWritten() error {
	unwritten := []string{"status", "lastApplied", "unwritten"}
	for _, stored := range c.List(refs.KindSchedule) {
		given, isGiven := c.applied[manifest.Key(memcluster.KeyOf(stored))].(*v1alpha1.TerdutSchedule)
		_, hasUnwritten, _ := unstructured.NestedFieldNoCopy(stored.Object, unwritten...)
		if !isGiven || given.Status.LastApplied != nil || !hasUnwritten {
			continue
		}
		obj := stored.DeepCopy()
		unstructured.RemoveNestedField(obj.Object, unwritten...)
		if err := c.Restore(obj); err != nil {
			return err
		}
	}
	return nil
}

// asApplied drops what another cluster has added to an object. The operator finds the resources again by their names.
// Three things stay:
//
//   - the object's age, since the older of two objects gets a resource that both want;
//   - its UID, since a source's resources are named after it;
//   - a schedule's record of the days that it wrote, which tells those days from swaps.
func asApplied(key manifest.Key, typed manifest.Typed) (*memcluster.Object, error) {
	all, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	status, _ := all["status"].(fields)
	maps.DeleteFunc(status, func(name string, _ any) bool {
		return name != "lastApplied" || key.Kind != refs.KindSchedule
	})
	delete(all, "metadata")
	obj := &memcluster.Object{Object: all}
	obj.SetKind(key.Kind)
	obj.SetNamespace(key.Namespace)
	obj.SetName(key.Name)
	obj.SetUID(uidOf(key, typed))
	obj.SetCreationTimestamp(typed.GetCreationTimestamp())
	obj.SetAnnotations(typed.GetAnnotations())
	return obj, err
}

// unknownUID is the start of each UID that uidOf makes up. A webhook's name ends in the start of its source's UID.
// snapshot.addTeam cuts this made-up ending off the name.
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
