package controller

import (
	"slices"
	"testing"
)

func TestAKeyThatFallsDueWhileItRunsRunsAgainAfterwards(t *testing.T) {
	var enqueued []string
	l := newServerLimiter(2, func(key string) { enqueued = append(enqueued, key) })
	l.TryAcquire("slow", "key", false)
	l.Cancel("key")
	if l.TryAcquire("slow", "key", true) || len(enqueued) > 0 {
		t.Fatal("one key runs twice at once")
	}
	if l.Release("key"); !slices.Equal(enqueued, []string{"key"}) {
		t.Errorf("enqueued %v", enqueued)
	}
}

func TestABusyServerHoldsUpNoOtherAndServesEditsFirst(t *testing.T) {
	var enqueued []string
	l := newServerLimiter(1, func(key string) { enqueued = append(enqueued, key) })
	if !l.TryAcquire("hung", "first", false) {
		t.Fatal("an idle server was refused")
	}
	if l.TryAcquire("hung", "check", false) || l.TryAcquire("hung", "later edited", false) || l.TryAcquire("hung", "edit", true) ||
		l.TryAcquire("hung", "later edited", true) || l.TryAcquire("hung", "check", false) {
		t.Fatal("a busy server let one more in")
	}
	if !l.TryAcquire("healthy", "other", false) {
		t.Fatal("another server had to wait")
	}
	l.Release("other")

	l.Release("first")
	for i := range 4 {
		if l.TryAcquire("hung", "intruder", false) && i < 3 {
			t.Fatal("a place that had been handed on was taken")
		}
		if i < 3 && !l.TryAcquire("hung", enqueued[i], false) {
			t.Fatalf("%s was enqueued and then refused", enqueued[i])
		}
		l.Release(enqueued[i])
	}
	if want := []string{"edit", "later edited", "check", "intruder"}; !slices.Equal(enqueued, want) {
		t.Errorf("enqueued %v, want %v", enqueued, want)
	}
	if len(l.byServer)+len(l.holders) != 0 {
		t.Errorf("left behind %v and %v", l.byServer, l.holders)
	}
}
