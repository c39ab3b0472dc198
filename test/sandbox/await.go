package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// errExited ends a wait early: a process that is gone will never be ready.
var errExited = errors.New("it exited")

// await polls until check returns nil. When it gives up, it reports check's last complaint.
func await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if errors.Is(err, errExited) {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %w", what, ctx.Err(), err)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
