package connection

import (
	"context"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// outageInterval is the pause between probes of a server that is down. Together with the timeout of one request, it stays
// within the 15 s between probes that the docs promise.
const outageInterval = 4 * time.Second

// Probe checks that a server is up and accepts its key. Lists that were read since driftCheck count,
// unless the server was down or a probe was requested. If changed is true, the server's objects
// would now get another answer from Target, and should be enqueued.
func (p *Pool) Probe(ctx context.Context, server *v1alpha1.TerdutServer, driftCheck time.Time) (result converge.Result, changed bool, err error) {
	before := p.get(server)
	after := connection{uid: server.UID, generation: server.Generation}
	if good := before.lastGood; good != nil && good.config.Endpoint == server.Spec.Endpoint {
		after.lastGood = good
	}
	if _, requested := p.probeRequested.LoadAndDelete(server.Name); requested || before.outage != "" {
		driftCheck = p.config.Now()
	}
	if after.client, err = p.clientFor(server, before.client); err == nil {
		if result, err = after.client.probe(ctx, driftCheck); err != nil {
			result.RequeueAt = p.config.Now().Add(outageInterval)
		}
		after.client.inventory.Sweep(p.config.Now().Add(-p.config.ListLifetime))
	}
	if err == nil {
		after.lastGood = after.client
	} else {
		after.outage = converge.Classify(err).Reason
	}
	changed = after != before && ctx.Err() == nil
	if changed {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.byServer[server.Name] = after
	}
	return result, changed, err
}

// RequestProbe makes the next probe read afresh, because a request to the server has failed. It
// says whether to enqueue the server, which is not needed if another failure has done so already.
func (p *Pool) RequestProbe(server string) (enqueue bool) {
	_, already := p.probeRequested.Swap(server, true)
	return !already
}

// probe also reads the users and the teams, so that the Watcher hears of changes to them.
func (c *serverClient) probe(ctx context.Context, notBefore time.Time) (converge.Result, error) {
	if err := c.Health(ctx); err != nil {
		return converge.Result{}, outage(err)
	}
	result := converge.Result{Summary: "Terdut answers, and accepts the key"}
	if _, err := c.inventory.Users.Get(ctx, notBefore); terdut.KindOf(err) == terdut.Forbidden {
		result.Summary += ", but the key's rights are limited: it may not list users"
	} else if err != nil {
		return converge.Result{}, outage(err)
	}
	_, _ = c.inventory.Teams.Get(ctx, notBefore) // A server may lack this list. The objects that need it report that.
	return result, nil
}

func outage(err error) error {
	problem := converge.Classify(err)
	if problem.Class() != converge.Failing {
		// Every Terdut has these routes, so something else has answered.
		problem = converge.Errorf(v1alpha1.ReasonServerError, "%v; check that spec.endpoint is Terdut's address, with any path prefix", err)
	}
	return problem
}
