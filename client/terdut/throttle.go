package terdut

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	// longestRetryAfter keeps one absurd header from switching a server off for good.
	longestRetryAfter = time.Hour
	// A patient client waits out at most mostPauses for one request, each of at most longestPause.
	mostPauses   = 5
	longestPause = 30 * time.Second
)

// throttle honours Retry-After for a whole server. Until the pause is over, every request fails at once with the
// server's last refusal, so that no worker has to sleep.
type throttle struct {
	last atomic.Pointer[Error]
}

func (t *throttle) refusal() *Error {
	if last := t.last.Load(); last != nil && time.Now().Before(last.RetryAt) {
		return last
	}
	return nil
}

func (t *throttle) heed(got reply, refusal *Error) {
	if got.status != http.StatusTooManyRequests && got.status != http.StatusServiceUnavailable {
		return
	}
	wait := retryAfter(got.header.Get("Retry-After"))
	if wait <= 0 {
		return
	}
	refusal.RetryAt = time.Now().Add(min(wait, longestRetryAfter))

	unsent := *refusal
	unsent.MayHaveApplied = false
	t.last.Store(&unsent)
}

// waitOut sleeps through the pause that a refusal asks for, and says whether to send the request again.
func waitOut(ctx context.Context, err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.RetryAt.IsZero() || refusal.MayHaveApplied || time.Until(refusal.RetryAt) > longestPause {
		return false
	}
	select {
	case <-time.After(time.Until(refusal.RetryAt)):
		return true
	case <-ctx.Done():
		return false
	}
}

// retryAfter reads both forms of the header: seconds, or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}
