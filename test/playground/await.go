package playground

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Patience is how long anything may take, on a small and busy machine.
const Patience = 2 * time.Minute

// Await polls until check returns nil. When it gives up, it reports check's last complaint.
func (p *Playground) Await(ctx context.Context, check func() error) error {
	deadline := time.After(Patience)
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.Operator.Exited():
			return p.OperatorGone()
		case <-deadline:
			return fmt.Errorf("after %s, %w", Patience, err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// OperatorGone is the error for an operator that has ended by itself.
func (p *Playground) OperatorGone() error {
	return fmt.Errorf("the operator has exited; its log:\n%s", p.Operator.Log())
}

// Apply applies files, given from the top of the checkout, and waits until every object of the operator's is Ready.
func (p *Playground) Apply(ctx context.Context, files ...string) error {
	if _, err := p.Kubectl(ctx, "", "apply", "--validate=strict", "-f", strings.Join(files, ",")); err != nil {
		return err
	}
	return p.AwaitReady(ctx)
}

// AwaitReady waits until every object of the operator's is Ready for its present spec.
func (p *Playground) AwaitReady(ctx context.Context) error {
	return p.Await(ctx, func() error {
		objects, err := p.Objects(ctx)
		for _, obj := range objects {
			err = errors.Join(err, obj.Holds(v1alpha1.ConditionReady))
		}
		return err
	})
}

// Object is what all the operator's kinds have in common.
type Object struct {
	metav1.PartialObjectMetadata

	Status v1alpha1.Status `json:"status"`
}

// Holds returns nil if the condition is true of the present spec, and otherwise says why it is not.
func (o Object) Holds(conditionType string) error {
	switch condition := meta.FindStatusCondition(o.Status.Conditions, conditionType); {
	case condition == nil || o.Status.ObservedGeneration != o.Generation:
		return fmt.Errorf("the operator has not reported on %s %s", o.Kind, o.Name)
	case condition.Status != metav1.ConditionTrue:
		return fmt.Errorf("%s %s is not %s (%s): %s", o.Kind, o.Name, conditionType, condition.Reason, condition.Message)
	}
	return nil
}

// Objects lists the objects of the operator's kinds, in all namespaces.
func (p *Playground) Objects(ctx context.Context) ([]Object, error) {
	listed, err := p.Kubectl(ctx, "", "get", "terdut", "--all-namespaces", "-o", "json")
	if err != nil {
		return nil, err
	}
	var list struct{ Items []Object }
	err = json.Unmarshal([]byte(listed), &list)
	return list.Items, err
}
