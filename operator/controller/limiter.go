package controller

import (
	"sync"
)

// serverLimiter limits how many objects are reconciled at once for each server. A key whose server
// has no free slot gives its worker back and is enqueued again in its turn, so a server that hangs
// holds up no other. It also keeps one key from being reconciled twice at once.
type serverLimiter struct {
	slots   int
	enqueue func(key string)

	mu       sync.Mutex
	byServer map[string]*serverLoad
	holders  map[string]*serverLoad // the keys that have a slot: they are running, or enqueued to run
	running  map[string]bool        // true for a key that was enqueued again while it ran
}

type serverLoad struct {
	server string
	taken  int
	// Spec changes go before resyncs, because a user is waiting for them.
	edits, resyncs []string
	waiting        map[string]bool // true for a key among the edits
}

func newServerLimiter(slots int, enqueue func(key string)) *serverLimiter {
	return &serverLimiter{slots: slots, enqueue: enqueue, byServer: map[string]*serverLoad{}, holders: map[string]*serverLoad{}, running: map[string]bool{}}
}

// TryAcquire says whether the key may run now. If so, the caller must Release it afterwards.
func (l *serverLimiter) TryAcquire(server, key string, edited bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, running := l.running[key]; running {
		l.running[key] = true
		return false
	}
	if l.holders[key] != nil {
		l.running[key] = false
		return true
	}
	load := l.byServer[server]
	if load == nil {
		load = &serverLoad{server: server, waiting: map[string]bool{}}
		l.byServer[server] = load
	}
	if load.taken < l.slots {
		load.taken++
		l.holders[key], l.running[key] = load, false
		return true
	}
	switch asEdit, waiting := load.waiting[key]; {
	case edited && !asEdit:
		load.edits, load.waiting[key] = append(load.edits, key), true
	case !waiting:
		load.resyncs, load.waiting[key] = append(load.resyncs, key), false
	}
	return false
}

// Release ends the key's run.
func (l *serverLimiter) Release(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running[key] {
		l.enqueue(key)
	}
	delete(l.running, key)
	l.passSlot(key)
}

// Yield frees the slot of a key that goes on running without it.
func (l *serverLimiter) Yield(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.passSlot(key)
}

// Cancel frees the slot of a key that was enqueued to run, and will not.
func (l *serverLimiter) Cancel(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, running := l.running[key]; !running {
		l.passSlot(key)
	}
}

// passSlot gives the key's slot, if it has one, to the next key that waits for that server.
func (l *serverLimiter) passSlot(key string) {
	load := l.holders[key]
	if load == nil {
		return
	}
	delete(l.holders, key)
	for next, ok := load.next(); ok; next, ok = load.next() {
		l.enqueue(next)
		if l.holders[next] == nil {
			l.holders[next] = load
			return
		}
	}
	load.taken--
	if load.taken == 0 {
		delete(l.byServer, load.server)
	}
}

func (l *serverLoad) next() (string, bool) {
	for _, line := range []*[]string{&l.edits, &l.resyncs} {
		for len(*line) > 0 {
			key := (*line)[0]
			*line = (*line)[1:]
			if _, waiting := l.waiting[key]; waiting {
				delete(l.waiting, key)
				return key, true
			}
		}
	}
	return "", false
}
