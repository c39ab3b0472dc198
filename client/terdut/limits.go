package terdut

import (
	"bytes"
	"context"
	"io"
)

const (
	// maxReply fits 10,000 switches that each have the longest name and matcher that a spec allows.
	maxReply = 32 << 20
	// smallReply is how much of a reply is read without waiting for other replies.
	smallReply = 2 << 20
	// maxItems bounds a list, since a tiny item takes many times its size once it is decoded.
	maxItems = 50_000
	// A list that still has a next page after maxPages or maxPagedBytes is taken to be endless.
	maxPages      = 500
	maxPagedBytes = 8 << 20
)

// gate admits as many callers at once as its capacity.
type gate chan struct{}

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }

// takeSlot waits until a request may be sent. The health probe goes ahead of the queue. Otherwise a busy server would
// seem to be down.
func (c *Client) takeSlot(ctx context.Context, r request) error {
	if r.route != routeHealth {
		return c.slots.enter(ctx)
	}
	select {
	case c.slots <- struct{}{}:
	case <-c.slotForHealth:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

func (c *Client) freeSlot() {
	select {
	case c.slotForHealth <- struct{}{}:
	default:
		c.slots.leave()
	}
}

// readBody reads up to one byte more than maxReply, so that its caller can tell a reply that is too
// large. To bound memory, a client reads only one large reply at a time.
func (c *Client) readBody(ctx context.Context, from io.Reader) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(from, smallReply))
	if err != nil || len(start) < smallReply {
		return start, err
	}
	if err := c.large.enter(ctx); err != nil {
		return nil, err
	}
	defer c.large.leave()
	return io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), from), maxReply+1))
}
