package operator

import (
	"slices"
	"testing"

	"k8s.io/client-go/util/workqueue"
)

func TestAKeyThatFallsDueWhileItRunsRunsAgainAfterwards(t *testing.T) {
	var woken []string
	l := newLanes(2, func(key string) { woken = append(woken, key) })
	l.enter("slow", "key", false)
	l.withdraw("key")
	if l.enter("slow", "key", true) || len(woken) > 0 {
		t.Fatal("one key runs twice at once")
	}
	if l.leave("key"); !slices.Equal(woken, []string{"key"}) {
		t.Errorf("woke %v", woken)
	}
}

func TestAStandbyQueuesNothing(t *testing.T) {
	queue := &leaderQueue{TypedDelayingInterface: workqueue.NewTypedDelayingQueue[string]()}
	defer queue.ShutDown()
	queue.Add("came and went")
	queue.open.Store(true)
	if queue.Add("due"); queue.Len() != 1 {
		t.Errorf("%d keys are queued", queue.Len())
	}
}

func TestAFullLaneHoldsUpNoOtherAndServesEditsFirst(t *testing.T) {
	var woken []string
	l := newLanes(1, func(key string) { woken = append(woken, key) })
	if !l.enter("hung", "first", false) {
		t.Fatal("an empty lane was refused")
	}
	if l.enter("hung", "check", false) || l.enter("hung", "later edited", false) || l.enter("hung", "edit", true) ||
		l.enter("hung", "later edited", true) || l.enter("hung", "check", false) {
		t.Fatal("a full lane let one more in")
	}
	if !l.enter("healthy", "other", false) {
		t.Fatal("another server had to wait")
	}
	l.leave("other")

	l.leave("first")
	for i := range 4 {
		if l.enter("hung", "intruder", false) && i < 3 {
			t.Fatal("a place that had been handed on was taken")
		}
		if i < 3 && !l.enter("hung", woken[i], false) {
			t.Fatalf("%s was woken and then refused", woken[i])
		}
		l.leave(woken[i])
	}
	if want := []string{"edit", "later edited", "check", "intruder"}; !slices.Equal(woken, want) {
		t.Errorf("woke %v, want %v", woken, want)
	}
	if len(l.byServer)+len(l.holders) != 0 {
		t.Errorf("left behind %v and %v", l.byServer, l.holders)
	}
}
