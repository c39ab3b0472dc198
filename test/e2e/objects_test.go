package e2e

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Every method here leaves the objects that it is given as the API server last had them.

// create also makes again an object that was deleted, as a restore from a backup would: with a new UID and no status.
func (w *world) create(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		if object.GetUID() != "" {
			object.SetUID("")
			object.SetResourceVersion("")
			object.SetFinalizers(nil)
		}
		if kind := kindOf(object); kind == "TerdutTeam" || kind == "TerdutUser" {
			w.terdut.awaitStaleLists()
		}
		must(w.t, kube.Create(w.t.Context(), object))
		w.created = append(w.created, object)
	}
}

// apply creates objects of the operator's kinds, and waits until they are Ready.
func (w *world) apply(objects ...client.Object) {
	w.t.Helper()
	w.create(objects...)
	w.awaitReady(objects...)
}

func (w *world) refresh(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		must(w.t, kube.Get(w.t.Context(), client.ObjectKeyFromObject(object), object))
	}
}

func (w *world) exists(object client.Object) bool {
	w.t.Helper()
	err := kube.Get(w.t.Context(), client.ObjectKeyFromObject(object), object)
	must(w.t, client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

// edit refreshes the object, calls change to alter it, and stores it.
func (w *world) edit(object client.Object, change func()) {
	w.t.Helper()
	must(w.t, w.tryEdit(object, change))
}

func (w *world) tryEdit(object client.Object, change func()) error {
	w.t.Helper()
	return w.store(object, change, func() error { return kube.Update(w.t.Context(), object) })
}

func (w *world) editStatus(object client.Object, change func()) {
	w.t.Helper()
	must(w.t, w.store(object, change, func() error { return kube.Status().Update(w.t.Context(), object) }))
}

func (w *world) store(object client.Object, change func(), update func() error) error {
	w.t.Helper()
	return retry.RetryOnConflict(wait.Backoff{Steps: 50, Duration: pollInterval}, func() error {
		w.refresh(object)
		change()
		return update()
	})
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

// delete does not wait for finalizers.
func (w *world) delete(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		must(w.t, kube.Delete(w.t.Context(), object))
	}
}

// remove deletes objects, and waits until they are gone.
func (w *world) remove(objects ...client.Object) {
	w.t.Helper()
	w.delete(objects...)
	w.awaitGone(objects...)
}

// lose takes objects away behind the back of a stopped operator, as the loss of the cluster would.
func (w *world) lose(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		must(w.t, erase(w.t.Context(), object))
	}
	w.awaitGone(objects...)
}

func (w *world) awaitGone(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		w.eventually(describe(object)+" to go", func() bool { return !w.exists(object) })
	}
}

// await waits until the object exists and the check, which reads it, holds.
func (w *world) await(object client.Object, what string, check func() bool) {
	w.t.Helper()
	w.eventually(describe(object)+" "+what, func() bool { return w.exists(object) && check() })
}

func (w *world) awaitReady(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		w.await(object, "to be Ready", func() bool { return ready(object).Status == metav1.ConditionTrue })
	}
}

// awaitReason waits for a reason of Ready, with a message that holds all the phrases.
func (w *world) awaitReason(object client.Object, reason string, phrases ...string) metav1.Condition {
	w.t.Helper()
	return w.awaitCondition(object, v1alpha1.ConditionReady, reason, phrases...)
}

// awaitCondition is awaitReason for any type of condition.
func (w *world) awaitCondition(object client.Object, conditionType, reason string, phrases ...string) metav1.Condition {
	w.t.Helper()
	w.await(object, fmt.Sprintf("to have %s with the reason %s, saying %q", conditionType, reason, phrases), func() bool {
		found := condition(object, conditionType)
		return found.Reason == reason && containsAll(found.Message, phrases)
	})
	return condition(object, conditionType)
}

// events are those of this very object, and not of an earlier one of its name.
func (w *world) events(object client.Object) []corev1.Event {
	w.t.Helper()
	var events corev1.EventList
	must(w.t, kube.List(w.t.Context(), &events, client.InNamespace(eventNamespace(object)),
		client.MatchingFields{"involvedObject.uid": string(object.GetUID())}))
	return events.Items
}

func eventNamespace(object client.Object) string {
	if object.GetNamespace() == "" {
		return metav1.NamespaceDefault
	}
	return object.GetNamespace()
}

// awaitEvent waits for an event with the reason, whose message holds all the phrases.
func (w *world) awaitEvent(object client.Object, reason string, phrases ...string) corev1.Event {
	w.t.Helper()
	var events []corev1.Event
	w.eventually(fmt.Sprintf("an event %s on %s, saying %q", reason, describe(object), phrases), func() bool {
		events = slices.DeleteFunc(w.events(object), func(event corev1.Event) bool {
			return event.Reason != reason || !containsAll(event.Message, phrases)
		})
		return len(events) > 0
	})
	return events[0]
}

func ready(object client.Object) metav1.Condition {
	return condition(object, v1alpha1.ConditionReady)
}

// condition is empty if the object has none of that type, or if its status describes an earlier spec.
func condition(object client.Object, conditionType string) metav1.Condition {
	status := statusOf(object)
	found := meta.FindStatusCondition(status.Conditions, conditionType)
	if found == nil || status.ObservedGeneration != object.GetGeneration() {
		return metav1.Condition{}
	}
	return *found
}

func statusOf(object client.Object) *v1alpha1.Status {
	switch o := object.(type) {
	case *v1alpha1.TerdutServer:
		return &o.Status
	case *v1alpha1.TerdutServerBinding:
		return &o.Status
	default:
		return &managedStatusOf(object).Status
	}
}

func managedStatusOf(object client.Object) *v1alpha1.ManagedStatus {
	switch o := object.(type) {
	case *v1alpha1.TerdutTeam:
		return &o.Status.ManagedStatus
	case *v1alpha1.TerdutDeadmanSwitch:
		return &o.Status.ManagedStatus
	case *v1alpha1.TerdutUser:
		return &o.Status.ManagedStatus
	case *v1alpha1.TerdutEscalationRule:
		return &o.Status.ManagedStatus
	case *v1alpha1.TerdutSchedule:
		return &o.Status.ManagedStatus
	case *v1alpha1.TerdutAlertSource:
		return &o.Status.ManagedStatus
	default:
		panic(describe(object) + " is not of a kind that writes to Terdut")
	}
}

func kindOf(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name()
}

func describe(object client.Object) string {
	return kindOf(object) + " " + object.GetName()
}
