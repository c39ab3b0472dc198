package terdut

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// longestRetryAfter keeps one absurd header from switching a server off for good.
const longestRetryAfter = time.Hour

// throttle honours Retry-After for a whole server. Until the time has come every request fails at
// once with the server's last refusal, so that nobody has to sleep.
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
