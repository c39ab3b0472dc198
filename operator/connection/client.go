package connection

import (
	"cmp"
	"errors"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// serverClient is a client and the lists that were read with it.
type serverClient struct {
	*terdut.Client
	inventory *inventory.Inventory
	settings  settings
}

type settings struct {
	endpoint, key, caPEM string
}

// clientFor keeps the current client, with its lists and open connections, while the settings are the same.
func (p *Pool) clientFor(server *v1alpha1.TerdutServer, current *serverClient) (*serverClient, error) {
	name, ref := server.Name, server.Spec.APIKeySecretRef
	key, _, err := p.config.Secret(v1alpha1.SecretKeyReference{Name: ref.Name, Key: cmp.Or(ref.Key, "api-key")})
	if err != nil {
		return nil, err
	}
	desired := settings{endpoint: server.Spec.Endpoint, key: key, caPEM: server.Spec.CAPEM}
	if current != nil && current.settings == desired {
		return current, nil
	}
	client, err := terdut.New(terdut.Config{
		Endpoint: desired.endpoint, APIKey: key, CAPEM: []byte(desired.caPEM), Observe: func(call terdut.Call) { p.config.Observe(name, call) },
	})
	switch {
	case errors.Is(err, terdut.ErrBadAPIKey):
		return nil, service.Errorf(v1alpha1.ReasonUnauthorized, "%v; correct Secret %s/%s", err, p.config.Namespace, ref.Name)
	case errors.Is(err, terdut.ErrBadCA):
		return nil, service.Invalid("spec.caPEM", err)
	case err != nil:
		return nil, service.Invalid("spec.endpoint", err)
	}
	return &serverClient{Client: client, inventory: inventory.New(client, p.config.Watcher), settings: desired}, nil
}
