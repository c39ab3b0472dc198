// Package retryafter lets a command wait out the pauses that a server asks for.
package retryafter

import (
	"context"
	"errors"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

const (
	longestPause = 30 * time.Second
	mostPauses   = 5
)

// Do repeats a call for which the server asked for a short pause, unless it may already
// have been applied. It sleeps, so it suits a command and not a worker.
func Do(ctx context.Context, call func() error) error {
	for pauses := 0; ; pauses++ {
		err := call()
		refusal, ok := errors.AsType[*terdut.Error](err)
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
