package terdut

import (
	"context"
	"errors"
	"time"
)

const (
	longestPause = 30 * time.Second
	mostPauses   = 5
)

// Patiently repeats a call for which the server asked for a short pause, unless it may already
// have been applied. It sleeps, so it suits a command and not a worker.
func Patiently(ctx context.Context, call func() error) error {
	for pauses := 0; ; pauses++ {
		err := call()
		refusal, ok := errors.AsType[*Error](err)
		if !ok || refusal.RetryAt.IsZero() || refusal.MayHaveApplied ||
			time.Until(refusal.RetryAt) > longestPause || pauses == mostPauses {
			return err
		}
		select {
		case <-time.After(time.Until(refusal.RetryAt)):
		case <-ctx.Done():
			return err
		}
	}
}
