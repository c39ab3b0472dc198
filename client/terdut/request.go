package terdut

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// maxReply fits 10,000 switches that each have the longest name and matcher that a spec allows.
const maxReply = 32 << 20

// request is one call of a route.
type request struct {
	method string
	route  string  // a pattern
	ids    []int64 // for the pattern's {placeholders}, in order
	query  url.Values
	body   []byte
	secret string // a value in the body that an error must not repeat
}

func newRequest(method, route string, ids ...int64) request {
	return request{method: method, route: route, ids: ids}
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

// identified is a reply that can tell whether it holds what identifies it. Decoding ignores
// unknown fields, so without this any JSON at all would pass for Terdut's.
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

func list[T identified](ctx context.Context, c *Client, r request) ([]T, error) {
	body, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	inspect[[]T](c, body)
	var items []T
	if err := json.Unmarshal(body, &items); err != nil {
		return nil, r.malformed(body, "a list", err)
	}
	for _, item := range items {
		if field := item.missing(); field != "" {
			return nil, r.fail(Malformed, 0, "an item in the reply has no "+field)
		}
	}
	return items, nil
}

func object[T identified](ctx context.Context, c *Client, r request) (T, error) {
	body, err := c.send(ctx, r)
	if err != nil {
		var none T
		return none, err
	}
	return decode[T](c, r, body)
}

func decode[T identified](c *Client, r request, body []byte) (T, error) {
	var item, none T
	inspect[T](c, body)
	if err := json.Unmarshal(body, &item); err != nil {
		return none, r.malformed(body, "an object", err)
	}
	if field := item.missing(); field != "" {
		return none, r.fail(Malformed, 0, "the reply has no "+field)
	}
	return item, nil
}

// write sends a request whose reply may be empty, but not a login page that passes for success.
func (c *Client) write(ctx context.Context, r request) error {
	body, err := c.send(ctx, r)
	if err == nil && len(bytes.TrimSpace(body)) > 0 && !json.Valid(body) {
		return r.malformed(body, "JSON", nil)
	}
	return err
}

// send gives the body of a 2xx reply, or an *Error.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, r.unsent(ctx.Err())
	}
	if refusal := c.throttle.refusal(); refusal != nil {
		return nil, refusal
	}

	start := time.Now()
	reply, body, err := c.exchange(ctx, r)
	if c.observe != nil {
		c.observe(Call{Method: r.method, Route: r.route, Status: reply.status, Duration: time.Since(start)})
	}
	switch {
	case err != nil:
		return nil, r.unanswered(err)
	case len(body) > maxReply:
		return nil, r.fail(Malformed, 0, fmt.Sprintf("the reply is larger than %d MiB", maxReply>>20))
	case reply.status/100 == 2:
		return body, nil
	}
	refusal := r.refused(reply, body, c.key)
	c.throttle.heed(reply, refusal)
	return nil, refusal
}

type replyHead struct {
	status int
	header http.Header
}

func (c *Client) exchange(ctx context.Context, r request) (replyHead, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()

	req, err := http.NewRequestWithContext(ctx, r.method, c.endpoint+r.path(), bytes.NewReader(r.body))
	if err != nil {
		return replyHead{}, nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "terdut-operator")
	if r.route != routeHealth {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return replyHead{}, nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	return replyHead{status: resp.StatusCode, header: resp.Header}, body, err
}
