package operator

import (
	"context"
	"fmt"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// bindingLifecycle only reports. What a binding allows is read from its spec, in resolve.go.
type bindingLifecycle struct{}

func (bindingLifecycle) Ensure(_ context.Context, v *visit[*v1alpha1.TerdutServerBinding]) (service.Result, error) {
	server := v.obj.Spec.ServerRef.Name
	if _, exists := v.c.servers.get(server); !exists {
		return service.Result{}, serverNotFound(server)
	}
	return service.Result{Summary: fmt.Sprintf("this namespace may use TerdutServer %q", server)}, nil
}

func (bindingLifecycle) Release(context.Context, *visit[*v1alpha1.TerdutServerBinding]) error {
	return nil
}
