package terdut

import (
	"bytes"
	"context"
	"errors"
	"io"
	"weak"
)

const (
	// maxReply fits 10,000 switches that each have the longest name and matcher that a spec allows.
	maxReply = 32 << 20
	// smallReply is how much of a reply is read without waiting for other replies.
	smallReply = 2 << 20
	// mediumReply is how much is read before a largeBuffer is used, whose size would make the heap grow.
	mediumReply = 6 << 20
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

// takeSlot waits until a request may be sent. The health probe goes ahead of the queue, or a busy
// server would pass for one that is down.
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

type largeBuffer = [maxReply + 1]byte

// largeBuffers lends the two buffers that the whole process has for large replies. They are reused,
// so that one endless reply after another leaves no garbage, and are weak, so that idle ones are freed.
var largeBuffers = newLargeBuffers()

func newLargeBuffers() chan weak.Pointer[largeBuffer] {
	idle := make(chan weak.Pointer[largeBuffer], 2)
	for range cap(idle) {
		idle <- weak.Pointer[largeBuffer]{}
	}
	return idle
}

// readBody reads a reply of up to maxReply bytes. To bound memory, the process reads two large
// replies at a time. Only one may be this client's, so that a faulty server cannot hold up the rest.
func (c *Client) readBody(ctx context.Context, from io.Reader) (body []byte, tooLarge bool, err error) {
	body, err = io.ReadAll(io.LimitReader(from, smallReply))
	if err != nil || len(body) < smallReply {
		return body, false, err
	}
	if err := c.large.enter(ctx); err != nil {
		return nil, false, err
	}
	defer c.large.leave()
	var idle weak.Pointer[largeBuffer]
	select {
	case idle = <-largeBuffers:
		defer func() { largeBuffers <- idle }()
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	buffer := idle.Value()
	if buffer == nil {
		more, err := io.ReadAll(io.LimitReader(from, mediumReply-smallReply))
		if body = append(body, more...); err != nil || len(body) < mediumReply {
			return body, false, err
		}
		buffer = new(largeBuffer)
		idle = weak.Make(buffer)
	}

	// io.ReadFull would not tell the end of a reply from a connection that broke.
	size := copy(buffer[:], body)
	for err == nil && size <= maxReply {
		var n int
		n, err = from.Read(buffer[size:])
		size += n
	}
	if size > maxReply || !errors.Is(err, io.EOF) {
		return nil, size > maxReply, err
	}
	return bytes.Clone(buffer[:size]), false, nil
}
