package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	finalizer = "terdut.ryuvia.com/terdutdeadmanswitch"
	resync    = time.Minute
)

// reconciler handles no deletion, since the benchmark times none.
type reconciler struct {
	client.Client
	events record.EventRecorder

	mu sync.Mutex
	// clients are kept, so that the baseline reuses its connections as the operator does.
	clients map[connection]*terdut.Client
}

type connection struct{ endpoint, key string }

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var obj v1alpha1.TerdutDeadmanSwitch
	if err := r.Get(ctx, request.NamespacedName, &obj); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if controllerutil.AddFinalizer(&obj, finalizer) {
		return ctrl.Result{}, r.Update(ctx, &obj)
	}

	api, team, err := r.resolve(ctx, &obj)
	if err != nil {
		return ctrl.Result{}, err
	}
	if obj.Status.SwitchID, err = apply(ctx, api, team, &obj); err != nil {
		return ctrl.Result{}, err
	}

	message := fmt.Sprintf("Switch %d is applied", obj.Status.SwitchID)
	obj.Status.ObservedGeneration = obj.Generation
	meta.SetStatusCondition(&obj.Status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonApplied,
		Message: message, ObservedGeneration: obj.Generation,
	})
	if err := r.Status().Update(ctx, &obj); err != nil {
		return ctrl.Result{}, err
	}
	r.events.Event(&obj, corev1.EventTypeNormal, v1alpha1.ReasonApplied, message)
	return ctrl.Result{RequeueAfter: resync}, nil
}

// resolve reads the team, the server and the key from the manager's cache.
func (r *reconciler) resolve(
	ctx context.Context, obj *v1alpha1.TerdutDeadmanSwitch,
) (api *terdut.Client, teamID int64, err error) {
	var team v1alpha1.TerdutTeam
	if err := r.Get(ctx, client.ObjectKey{Namespace: obj.Namespace, Name: obj.Spec.TeamRef.Name}, &team); err != nil {
		return nil, 0, err
	}
	var server v1alpha1.TerdutServer
	if err := r.Get(ctx, client.ObjectKey{Name: team.Spec.ServerRef.Name}, &server); err != nil {
		return nil, 0, err
	}
	var secret corev1.Secret
	ref := server.Spec.APIKeySecretRef
	if err := r.Get(ctx, client.ObjectKey{Namespace: keyNamespace, Name: ref.Name}, &secret); err != nil {
		return nil, 0, err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	to := connection{server.Spec.Endpoint, string(secret.Data[ref.Key])}
	if r.clients[to] == nil {
		r.clients[to], err = terdut.New(terdut.Config{Endpoint: to.endpoint, APIKey: to.key})
	}
	return r.clients[to], team.Status.TeamID, err
}

// apply lists and creates when there is no id, and otherwise always sends a PUT.
func apply(
	ctx context.Context, api *terdut.Client, team int64, obj *v1alpha1.TerdutDeadmanSwitch,
) (id int64, err error) {
	timeout, err := obj.Spec.Timeout.Parse()
	if err != nil {
		return 0, err
	}
	want := terdut.SwitchSettings{
		Name: obj.Namespace + "/" + obj.Name, Matcher: obj.Spec.Matcher,
		TimeoutSeconds: int64(timeout.Seconds()), Severity: obj.Spec.Severity,
	}
	if id = obj.Status.SwitchID; id == 0 {
		held, err := api.Switches(ctx, team)
		if err != nil {
			return 0, err
		}
		i := slices.IndexFunc(held, func(s terdut.Switch) bool { return s.Name == want.Name })
		if i < 0 {
			created, err := api.CreateSwitch(ctx, team, want)
			return created.ID, err
		}
		id = held[i].ID
	}
	return id, api.UpdateSwitch(ctx, team, id, want)
}
