package operator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

const (
	// outageProbe and one request timeout make the 15 s within which a server that is down is asked again.
	outageProbe = 4 * time.Second
	// suspicionDelay lets one probe answer the failures of many objects.
	suspicionDelay = time.Second
)

// serverLifecycle probes a server, and keeps the connection that all its objects use.
type serverLifecycle struct{}

func (serverLifecycle) Ensure(ctx context.Context, v *visit[*v1alpha1.TerdutServer]) (service.Result, error) {
	o, server := v.c.operator, v.obj
	v.check = o.pace.check(v.now, server.Name, 0)
	before := o.connections.get(server)
	after := connection{uid: server.UID, generation: server.Generation}
	if good := before.lastGood; good != nil && good.settings.endpoint == server.Spec.Endpoint {
		after.lastGood = good
	}

	notBefore := v.check
	if suspected := o.connections.setSuspected(server.Name, false); suspected || before.outage != "" {
		notBefore = v.now
	}
	var result service.Result
	var err error
	if after.link, err = o.link(server, before.link); err == nil {
		result, err = probe(ctx, after.link, notBefore)
		after.link.inventory.Sweep(v.now.Add(-3*o.ResyncInterval - passTimeout))
	}
	if err == nil {
		after.lastGood = after.link
	} else {
		after.outage = service.Classify(err).Reason
	}

	if after != before && ctx.Err() == nil {
		o.connections.set(server.Name, after)
		o.wakeServerUsers(server.Name)
	}
	return result, err
}

// Release goes on serving the objects that it waits for, which need the server to be deleted.
func (l serverLifecycle) Release(ctx context.Context, v *visit[*v1alpha1.TerdutServer]) error {
	inUse := v.c.inUse(v.c.serverDependents(v.obj))
	if inUse == nil {
		return nil
	}
	if _, err := l.Ensure(ctx, v); err != nil {
		v.c.wakeAfter(v.key, outageProbe)
	}
	return inUse
}

// link keeps the one in use, with its lists and connections, for as long as its settings hold.
func (o *operator) link(server *v1alpha1.TerdutServer, current *link) (*link, error) {
	ref := server.Spec.APIKeySecretRef
	key, _, err := o.secretValue(v1alpha1.SecretKeyReference{Name: ref.Name, Key: cmp.Or(ref.Key, "api-key")})
	if err != nil {
		return nil, err
	}
	wanted := settings{endpoint: server.Spec.Endpoint, key: key, caPEM: server.Spec.CAPEM}
	if current != nil && current.settings == wanted {
		return current, nil
	}

	client, err := terdut.New(terdut.Config{
		Endpoint: wanted.endpoint, APIKey: key, CAPEM: []byte(wanted.caPEM), Observe: o.observer(server.Name),
	})
	switch {
	case errors.Is(err, terdut.ErrBadAPIKey):
		return nil, service.Errorf(v1alpha1.ReasonUnauthorized, "%v; correct Secret %s/%s", err, o.Namespace, ref.Name)
	case errors.Is(err, terdut.ErrBadCA):
		return nil, service.Invalid("spec.caPEM", err)
	case err != nil:
		return nil, service.Invalid("spec.endpoint", err)
	}
	return &link{settings: wanted, client: client, inventory: inventory.New(client, inventory.Watcher{
		UserChanged: func(username string) { o.wake(userTopic(username)) },
		TeamChanged: func(id int64) { o.teams.wakeAbout(idTopic(id)) },
	})}, nil
}

// probe also reads the two lists that span the server, whose changes wake whom they concern.
func probe(ctx context.Context, l *link, notBefore time.Time) (service.Result, error) {
	if err := l.client.Health(ctx); err != nil {
		return outage(err)
	}

	result := service.Result{Summary: "Terdut answers, and accepts the key"}
	if _, err := l.inventory.Users.Get(ctx, notBefore); terdut.KindOf(err) == terdut.Forbidden {
		result.Summary += ", but the key's rights are limited: it may not list users"
	} else if err != nil {
		return outage(err)
	}
	_, _ = l.inventory.Teams.Get(ctx, notBefore) // A server may lack it; those who need it will say.
	return result, nil
}

func outage(err error) (service.Result, error) {
	problem := service.Classify(err)
	if problem.Class() != service.Failing {
		// Every Terdut has these routes, so something else has answered.
		problem = service.Errorf(v1alpha1.ReasonServerError, "%v; check that spec.endpoint is Terdut's address, with any path prefix", err)
	}
	return service.Result{Recheck: time.Now().Add(outageProbe)}, problem
}

// suspect has a server probed soon, because a request to it failed.
func (o *operator) suspect(server string) {
	if already := o.connections.setSuspected(server, true); !already {
		o.servers.wakeAfter(server, suspicionDelay)
	}
}

func (o *operator) disconnect(server string) {
	o.connections.drop(server)
	o.metrics.forgetServer(server)
}
