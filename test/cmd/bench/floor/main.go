// Command floor makes the operator's writes to Kubernetes for each switch, and nothing else: the finalizer, the record
// of the create, and the final status. It has no cache, watch or retries, and never calls Terdut. It finds the cluster
// through KUBECONFIG.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	typed "github.com/terdut-operator/terdut-operator/client/k8s/clientset/versioned/typed/terdut/v1alpha1"
)

// workers is the operator's default.
const workers = 8

// inactiveMessageLength is that of what the operator says of a new switch until its next heartbeat.
const inactiveMessageLength = 225

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
	time.Sleep(time.Hour) // The benchmark reads its memory, and then ends it.
}

func run(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromKubeconfigGetter("", clientcmd.NewDefaultClientConfigLoadingRules().Load)
	if err != nil {
		return err
	}
	config.QPS = -1
	api, err := typed.NewForConfig(config)
	if err != nil {
		return err
	}
	list, err := api.TerdutDeadmanSwitches(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}

	var group errgroup.Group
	group.SetLimit(workers)
	for _, obj := range list.Items {
		group.Go(func() error { return write(ctx, api.TerdutDeadmanSwitches(obj.Namespace), &obj) })
	}
	return group.Wait()
}

func write(ctx context.Context, switches typed.TerdutDeadmanSwitchInterface, obj *v1alpha1.TerdutDeadmanSwitch) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":["terdut.ryuvia.com/terdutdeadmanswitch"]}}`,
		obj.ResourceVersion)
	obj, err := switches.Patch(ctx, obj.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}

	// The values are made up. Only their size matters.
	now, name := metav1.Now(), obj.Namespace+"/"+obj.Name
	createdAt := now.UTC().Format(time.RFC3339Nano)
	obj.Status.Remote = &v1alpha1.Remote{
		Server: "default", ControllerName: v1alpha1.DefaultControllerName,
		Team:     v1alpha1.Identity{ID: 10, Name: obj.Spec.TeamRef.Name, CreatedAt: createdAt},
		Identity: v1alpha1.Identity{Name: name},
		MadeAt:   now.UTC().Format(time.RFC3339), Unconfirmed: true, Pending: "0123456789abcdef",
	}
	if obj, err = switches.UpdateStatus(ctx, obj, metav1.UpdateOptions{}); err != nil {
		return err
	}

	status := &obj.Status
	status.ObservedGeneration, status.SwitchID = obj.Generation, 1000
	status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonApplied,
		Message:            fmt.Sprintf("TerdutDeadmanSwitch %s: switch %q is in team 10", name, name),
		ObservedGeneration: obj.Generation, LastTransitionTime: now,
	}, {
		Type: v1alpha1.ConditionActive, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonInactive,
		Message:            strings.Repeat("x", inactiveMessageLength),
		ObservedGeneration: obj.Generation, LastTransitionTime: now,
	}}
	status.Remote.ID, status.Remote.CreatedAt = status.SwitchID, createdAt
	status.Remote.Unconfirmed, status.Remote.Pending = false, ""
	status.LastApplied = &v1alpha1.AppliedSwitch{
		Matcher: obj.Spec.Matcher, TimeoutSeconds: 900, Severity: obj.Spec.Severity,
	}
	_, err = switches.UpdateStatus(ctx, obj, metav1.UpdateOptions{})
	return err
}
