package connection

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// serverClient is a client and the lists that were read with it.
type serverClient struct {
	*terdut.Client
	inventory *inventory.Inventory
	config    terdut.Config
}

// clientFor keeps the current client, with its lists and open connections, while the settings are the same.
func (p *Pool) clientFor(server *v1alpha1.TerdutServer, current *serverClient) (*serverClient, error) {
	config, err := p.clientConfig(server.Spec)
	if err != nil {
		return nil, err
	}
	if current != nil && reflect.DeepEqual(current.config, config) {
		return current, nil
	}
	name, observed := server.Name, config
	observed.Transport = p.config.Transport
	observed.Observe = func(call terdut.Call) { p.config.Observe(name, call) }
	client, err := terdut.New(observed)
	switch {
	case errors.Is(err, terdut.ErrBadAPIKey):
		return nil, converge.Errorf(v1alpha1.ReasonUnauthorized, "%v; correct Secret %s/%s", err, p.config.Namespace, server.Spec.APIKeySecretRef.Name)
	case errors.Is(err, terdut.ErrBadCA) && server.Spec.CertSecretRef != nil:
		return nil, converge.Invalid("spec.caPEM, or ca.crt in spec.certSecretRef", err)
	case errors.Is(err, terdut.ErrBadCA):
		return nil, converge.Invalid("spec.caPEM", err)
	case errors.Is(err, terdut.ErrBadCert):
		return nil, converge.Invalid("tls.crt and tls.key in spec.certSecretRef", err)
	case errors.Is(err, terdut.ErrBadHeader):
		return nil, converge.Invalid("spec.headersSecretRef", err)
	case errors.Is(err, terdut.ErrBadWebhookEndpoint):
		return nil, converge.Invalid("spec.webhookEndpoint", err)
	case err != nil:
		return nil, converge.Invalid("spec.endpoint", err)
	}
	return &serverClient{Client: client, inventory: inventory.New(client, p.config.Watcher, p.config.Now), config: config}, nil
}

func (p *Pool) clientConfig(spec v1alpha1.TerdutServerSpec) (config terdut.Config, err error) {
	config = terdut.Config{Endpoint: spec.Endpoint, WebhookEndpoint: spec.WebhookEndpoint, CAPEM: []byte(spec.CAPEM)}
	key := v1alpha1.SecretKeyReference{Name: spec.APIKeySecretRef.Name, Key: cmp.Or(spec.APIKeySecretRef.Key, "api-key")}
	if config.APIKey, _, err = p.config.Secret(key); err != nil {
		return config, err
	}
	if ref := spec.HeadersSecretRef; ref != nil {
		if config.Headers, err = p.config.SecretValues(ref.Name); err != nil {
			return config, err
		}
	}
	if ref := spec.CertSecretRef; ref != nil {
		files, err := p.config.SecretValues(ref.Name, "ca.crt", "tls.crt", "tls.key")
		config.CAPEM, config.CertPEM, config.KeyPEM = []byte(spec.CAPEM+files["ca.crt"]), []byte(files["tls.crt"]), []byte(files["tls.key"])
		return config, err
	}
	return config, nil
}
