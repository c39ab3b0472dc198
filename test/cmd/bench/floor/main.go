// Command floor is the least that any controller could do for a switch: it patches in the finalizer and stores a status
// like the operator's. It has no cache and no retries, and never calls Terdut. It finds the cluster through KUBECONFIG.
package main

import (
	"context"
	"errors"
	"flag"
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

// activeMessageLength is about what the operator says of a switch that was never fed.
const activeMessageLength = 210

func main() {
	namespace := flag.String("namespace", "", "the namespace whose switches to handle")
	flag.Parse()
	log.Fatal(run(context.Background(), *namespace))
}

func run(ctx context.Context, namespace string) error {
	config, err := clientcmd.BuildConfigFromKubeconfigGetter("", clientcmd.NewDefaultClientConfigLoadingRules().Load)
	if err != nil {
		return err
	}
	config.QPS = -1
	api, err := typed.NewForConfig(config)
	if err != nil {
		return err
	}
	switches := api.TerdutDeadmanSwitches(namespace)

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	handle := func(obj *v1alpha1.TerdutDeadmanSwitch) {
		if len(obj.Finalizers) == 0 {
			group.Go(func() error { return write(ctx, switches, obj) })
		}
	}

	existing, err := switches.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range existing.Items {
		handle(&existing.Items[i])
	}
	if len(existing.Items) > 0 {
		// A burst is all there is to do, and watching would only make it pay for the echo of its own writes.
		if err := group.Wait(); err != nil {
			return err
		}
		time.Sleep(time.Hour) // The benchmark reads its memory, and then ends it.
	}

	arrivals, err := switches.Watch(ctx, metav1.ListOptions{ResourceVersion: existing.ResourceVersion})
	if err != nil {
		return err
	}
	log.Print("Watching")
	for event := range arrivals.ResultChan() {
		if obj, ok := event.Object.(*v1alpha1.TerdutDeadmanSwitch); ok {
			handle(obj)
		}
	}
	return errors.Join(errors.New("the watch ended"), group.Wait())
}

func write(ctx context.Context, switches typed.TerdutDeadmanSwitchInterface, obj *v1alpha1.TerdutDeadmanSwitch) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":["terdut.ryuvia.com/terdutdeadmanswitch"]}}`, obj.ResourceVersion)
	obj, err := switches.Patch(ctx, obj.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}

	// The values are made up. Only their size matters.
	now, name := metav1.Now(), obj.Namespace+"/"+obj.Name
	createdAt := now.UTC().Format(time.RFC3339Nano)
	status := &obj.Status
	status.ObservedGeneration, status.SwitchID = obj.Generation, 1000
	status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonApplied,
		Message:            fmt.Sprintf("TerdutDeadmanSwitch %s: switch %q is in team 10", name, name),
		ObservedGeneration: obj.Generation, LastTransitionTime: now,
	}, {
		Type: v1alpha1.ConditionActive, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonInactive,
		Message:            strings.Repeat("x", activeMessageLength),
		ObservedGeneration: obj.Generation, LastTransitionTime: now,
	}}
	status.Remote = &v1alpha1.Remote{
		Server: "default", ControllerName: v1alpha1.DefaultControllerName,
		Team:     v1alpha1.Identity{ID: 10, Name: obj.Spec.TeamRef.Name, CreatedAt: createdAt},
		Identity: v1alpha1.Identity{ID: status.SwitchID, Name: name, CreatedAt: createdAt},
	}
	status.LastApplied = &v1alpha1.AppliedSwitch{Matcher: obj.Spec.Matcher, TimeoutSeconds: 900, Severity: obj.Spec.Severity}
	_, err = switches.UpdateStatus(ctx, obj, metav1.UpdateOptions{})
	return err
}
