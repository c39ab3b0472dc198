package memcluster

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *Cluster) create(obj *Object, dryRun bool) (*Object, error) {
	key := KeyOf(obj)
	for _, in := range key.containers() {
		switch container := c.get(in); {
		case container == nil:
			return nil, apierrors.NewNotFound(in.resource(), in.Name)
		case container.GetDeletionTimestamp() != nil:
			return nil, apierrors.NewForbidden(key.resource(), key.Name,
				fmt.Errorf("%s %s is being terminated", in.Kind, in.Name))
		}
	}
	if c.get(key) != nil {
		return nil, apierrors.NewAlreadyExists(key.resource(), key.Name)
	}
	keepServersPart(obj, &Object{})
	if !dryRun {
		c.insert(obj)
		c.collect(key)
	}
	return obj, nil
}

// insert stores a new object, with the metadata that it lacks.
func (c *Cluster) insert(obj *Object) {
	// The UID is the same in every run. It is a digest, because a webhook's name has only the UID's first characters.
	sum := sha256.Sum256(fmt.Append(nil, KeyOf(obj), c.version))
	uid := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	obj.SetUID(cmp.Or(obj.GetUID(), types.UID(uid)))
	obj.SetGeneration(max(obj.GetGeneration(), 1))
	obj.SetCreationTimestamp(cmp.Or(obj.GetCreationTimestamp(), metav1.NewTime(c.Now())))
	c.complete(obj)
	c.store(obj)
}

// update replaces all of an object but its status.
func (c *Cluster) update(obj *Object, dryRun bool) (*Object, error) {
	old, err := c.replaced(obj)
	if err != nil {
		return nil, err
	}
	if old.GetDeletionTimestamp() != nil && !sets.New(old.GetFinalizers()...).HasAll(obj.GetFinalizers()...) {
		return nil, apierrors.NewInvalid(old.GroupVersionKind().GroupKind(), old.GetName(), field.ErrorList{
			field.Forbidden(field.NewPath("metadata", "finalizers"),
				"no new finalizers can be added if the object is being deleted"),
		})
	}
	keepServersPart(obj, old)
	c.complete(obj)
	if !reflect.DeepEqual(obj.Object["spec"], old.Object["spec"]) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
	switch {
	case dryRun, reflect.DeepEqual(obj, old):
	case c.mayGo(obj):
		c.remove(old)
	default:
		c.store(obj)
		c.collect(KeyOf(obj))
	}
	return obj, nil
}

func (c *Cluster) updateStatus(sent *Object) (*Object, error) {
	old, err := c.replaced(sent)
	if err != nil {
		return nil, err
	}
	obj := old.DeepCopy()
	copyField(obj, sent, "status")
	c.complete(obj)
	if !reflect.DeepEqual(obj, old) {
		c.store(obj)
	}
	return obj, nil
}

// replaced gives the stored object that obj is a later version of.
func (c *Cluster) replaced(obj *Object) (*Object, error) {
	key := KeyOf(obj)
	switch old := c.get(key); {
	case old == nil:
		return nil, apierrors.NewNotFound(key.resource(), key.Name)
	case old.GetResourceVersion() != obj.GetResourceVersion(), obj.GetUID() != "" && obj.GetUID() != old.GetUID():
		return nil, apierrors.NewConflict(key.resource(), key.Name, errors.New("the object has been modified"))
	default:
		return old, nil
	}
}

// keepServersPart undoes what a client has said about the fields that are not its to set.
func keepServersPart(obj, old *Object) {
	copyField(obj, old, "status")
	for _, name := range []string{"uid", "generation", "creationTimestamp", "deletionTimestamp"} {
		copyField(obj, old, "metadata", name)
	}
	if len(obj.GetFinalizers()) == 0 {
		obj.SetFinalizers(nil)
	}
}

func copyField(to, from *Object, path ...string) {
	unstructured.RemoveNestedField(to.Object, path...)
	if value, _, _ := unstructured.NestedFieldNoCopy(from.Object, path...); value != nil {
		_ = unstructured.SetNestedField(to.Object, value, path...) // Only metadata is nested, and that is a map.
	}
}

// complete adds what an API server adds to an object's content.
func (c *Cluster) complete(obj *Object) {
	k := kindNamed(obj.GetKind())
	obj.SetAPIVersion(k.apiVersion())
	if k.isCustom() && c.setDefaults != nil {
		c.setDefaults(obj)
	}
	if text, found, _ := unstructured.NestedStringMap(obj.Object, "stringData"); found {
		for key, value := range text {
			_ = unstructured.SetNestedField(obj.Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", key)
		}
		delete(obj.Object, "stringData")
	}
}

func (c *Cluster) store(obj *Object) {
	key := KeyOf(obj)
	old := c.get(key)
	c.version++
	obj.SetResourceVersion(strconv.FormatInt(c.version, 10))
	c.objects[key.Kind][key] = obj
	c.link(old, obj)
	c.notify(old, obj)
}
