package terdut

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// request is one call of a route.
type request struct {
	method  string
	route   string  // a pattern
	ids     []int64 // for the pattern's {placeholders}, in order
	query   url.Values
	body    []byte
	limit   int               // how many items of a list are wanted, or 0 for all
	key     string            // the API key, which an error must not repeat
	headers map[string]string // for a proxy; an error must not repeat their values
	secrets []string          // values in the body or the URL that an error must not repeat
	webhook string            // if set, the request goes to this URL, without the API key
}

func (c *Client) newRequest(method, route string, ids ...int64) request {
	return request{method: method, route: route, ids: ids, key: c.key, headers: c.headers}
}

// withBody gives the request a JSON body.
func withBody[T any](r request, body T) request {
	r.body, _ = json.Marshal(body) //nolint:errchkjson // The wire types hold only strings and numbers.
	return r
}

func (r request) path() string {
	path := r.route
	for _, id := range r.ids {
		before, rest, _ := strings.Cut(path, "{")
		_, after, _ := strings.Cut(rest, "}")
		path = before + strconv.FormatInt(id, 10) + after
	}
	if len(r.query) > 0 {
		path += "?" + r.query.Encode()
	}
	return path
}

// identified is a reply that can say whether it has its id, or whatever else identifies it. Decoding ignores unknown
// fields, so without this check any JSON would pass for a reply from Terdut.
type identified interface {
	// missing names the identifying field that is absent, if one is.
	missing() string
}

func missingID(id int64) string {
	if id == 0 {
		return "id"
	}
	return ""
}

func object[T identified](ctx context.Context, c *Client, r request) (T, error) {
	got, err := c.send(ctx, r)
	if err != nil {
		var none T
		return none, err
	}
	return decode[T](c, r, got.body)
}

func decode[T identified](c *Client, r request, body []byte) (T, error) {
	var item, none T
	if len(body) > smallReply {
		return none, r.tooLarge(smallReply)
	}
	inspect[T](c, body)
	if err := json.Unmarshal(body, &item); err != nil {
		return none, r.malformed(body, "an object", err)
	}
	if field := item.missing(); field != "" {
		return none, r.fail(Malformed, 0, "the reply has no "+field)
	}
	return item, nil
}

// write sends a request whose reply is not decoded. The reply must be empty or JSON, since a proxy's login page comes
// with status 200 too.
func (c *Client) write(ctx context.Context, r request) error {
	got, err := c.send(ctx, r)
	if err == nil && len(bytes.TrimSpace(got.body)) > 0 && !json.Valid(got.body) {
		return r.malformed(got.body, "JSON", nil)
	}
	return err
}

// send gives a 2xx reply, or an *Error.
func (c *Client) send(ctx context.Context, r request) (reply, error) {
	for pauses := 0; ; pauses++ {
		got, err := c.sendOnce(ctx, r)
		if !c.patient || pauses == mostPauses || !waitOut(ctx, err) {
			return got, err
		}
	}
}

func (c *Client) sendOnce(ctx context.Context, r request) (reply, error) {
	if err := c.takeSlot(ctx, r); err != nil {
		return reply{}, r.unsent(err)
	}
	defer c.freeSlot()
	if refusal := c.throttle.refusal(); refusal != nil {
		return reply{}, refusal
	}
	if c.patient && r.method != http.MethodGet {
		if err := ctx.Err(); err != nil {
			return reply{}, r.unsent(err)
		}
		ctx = context.WithoutCancel(ctx)
	}

	start := time.Now()
	got, err := c.exchange(ctx, r)
	if c.observe != nil {
		c.observe(Call{Method: r.method, Route: r.route, Status: got.status, Duration: time.Since(start)})
	}
	switch {
	case len(got.body) > maxReply:
		return reply{}, r.tooLarge(maxReply)
	case err != nil:
		return reply{}, r.unanswered(err)
	case got.status/100 == 2:
		return got, nil
	}
	refusal := r.refused(got)
	c.throttle.heed(got, refusal)
	return reply{}, refusal
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) exchange(ctx context.Context, r request) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()

	req, err := http.NewRequestWithContext(ctx, r.method, cmp.Or(r.webhook, c.endpoint+r.path()), bytes.NewReader(r.body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "terdut-operator")
	// Alertmanager does not send the proxy's headers, so a request that tests the webhook must not send them either.
	if r.webhook == "" {
		for name, value := range r.headers {
			req.Header.Set(name, value)
		}
	}
	if r.route != routeHealth && r.webhook == "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := c.readBody(ctx, resp.Body)
	return reply{status: resp.StatusCode, header: resp.Header, body: body}, err
}
