package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// call is a function that sends one request with the client.
type call = func(context.Context, *terdut.Client) error

// rank is what a request showed of a route, from least to most serious. If a route is tried more than once, the report
// shows the highest rank.
type rank int

const (
	notTried rank = iota
	// unseen means that a list could be read, but was empty, so its fields could not be compared.
	unseen
	works
	// weakened means that the reply lacks a field which the operator can do without.
	weakened
	differs
	refused
	absent
)

// finding is what one request showed.
type finding struct {
	rank    rank
	details []string
}

func found(rank rank, details ...string) finding { return finding{rank, details} }

// row is all that is known of one route.
type row struct {
	finding
	feature feature
}

func (r *row) outcome() Outcome {
	return [...]Outcome{
		notTried: NotTried, unseen: Works, works: Works, weakened: Differs, differs: Differs, refused: Refused, absent: Absent,
	}[r.rank]
}

func (p *probe) record(feature feature, route terdut.Route, news finding) {
	known := p.rows[route]
	if known == nil || news.rank > known.rank {
		known = &row{feature: feature, finding: found(news.rank)}
		p.rows[route] = known
	}
	for _, detail := range news.details {
		if news.rank == known.rank && !slices.Contains(known.details, detail) {
			known.details = append(known.details, detail)
		}
	}
}

// attempt is a call that was made or skipped.
type attempt struct {
	finding
	route terdut.Route
	// failure is nil after a success, and when nothing was sent.
	failure *terdut.Error
}

func (a attempt) succeeded() bool { return a.rank != notTried && a.failure == nil }

func (a attempt) failedAs(kind terdut.Kind) bool { return a.failure != nil && a.failure.Kind == kind }

// try makes a call and records what it showed. An obstacle is a reason not to make the call, such as "add --write". If
// there is one, try sends nothing, and records the obstacle instead.
func (p *probe) try(ctx context.Context, feature feature, obstacle string, do call) attempt {
	result := attempt{route: terdut.RouteOf(do), finding: found(notTried, obstacle)}
	if obstacle == "" {
		result = p.send(ctx, do)
	}
	p.record(feature, result.route, result.finding)
	return result
}

// get makes a call that reads, records what it showed, and gives the reply.
func get[T any](ctx context.Context, p *probe, feature feature, read func(*terdut.Client, context.Context) (T, error)) (reply T, result attempt) {
	result = p.try(ctx, feature, "", func(ctx context.Context, c *terdut.Client) (err error) {
		reply, err = read(c, ctx)
		return err
	})
	return reply, result
}

// send makes a call, unless the run has ended. It ends the run if the server is unreachable or asks for a long pause.
func (p *probe) send(ctx context.Context, do call) attempt {
	result := attempt{route: terdut.RouteOf(do)}
	if ctx.Err() != nil {
		return result
	}
	p.lastShape = shape{}
	err := do(ctx, p.client)
	result.failure, _ = errors.AsType[*terdut.Error](err)
	result.finding = judge(result.failure, p.lastShape)

	switch {
	case result.failedAs(terdut.Unreachable):
		p.abort(fmt.Errorf("cannot reach the server: %w", err))
	case result.failure != nil && !result.failure.RetryAt.IsZero():
		p.abort(fmt.Errorf("the server asks for a pause, so try again later: %w", err))
	case result.failedAs(terdut.Rejected) && result.failure.Detail != "":
		_, _ = fmt.Fprintln(p.Log, "Not in the report:", err)
	}
	return result
}

// judge turns the outcome of a request into a finding. It leaves out the server's own words, which may name people,
// teams or hosts.
func judge(failure *terdut.Error, reply shape) finding {
	if failure == nil {
		return reply.finding()
	}
	status := strings.TrimSpace(fmt.Sprintf("%d %s", failure.Status, http.StatusText(failure.Status)))
	switch {
	case failure.FromProxy:
		return found(refused, status+", from a proxy")
	case failure.Kind == terdut.Absent:
		return found(absent, status)
	case failure.Kind == terdut.NotFound:
		return found(absent, status+", with a JSON error")
	case failure.Kind != terdut.Malformed:
		return found(refused, status)
	case failure.Status != 0:
		return found(differs, status+": a redirect, perhaps to a login page or to https")
	case len(reply.differences) > 0:
		return reply.finding()
	default:
		return found(differs, failure.Detail)
	}
}
