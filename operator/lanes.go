package operator

import "sync"

// lanes limits the passes that run at once for each server. A key that finds its lane full gives
// its worker back and is woken in its turn, so a server that hangs holds up no other.
type lanes struct {
	width int
	wake  func(key string)

	mu       sync.Mutex
	byServer map[string]*lane
	holders  map[string]*lane // the keys that are running, or have been woken to run
	running  map[string]bool  // true for a key that has fallen due again meanwhile
}

type lane struct {
	server  string
	running int
	// Somebody is waiting for an edit; nobody is for a drift check.
	edits, checks []string
	waiting       map[string]bool // true for an edit
}

func newLanes(width int, wake func(key string)) *lanes {
	return &lanes{width: width, wake: wake, byServer: map[string]*lane{}, holders: map[string]*lane{}, running: map[string]bool{}}
}

// enter says whether the key may run now. If so, it must leave afterwards.
func (l *lanes) enter(server, key string, edited bool) bool {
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
	own := l.byServer[server]
	if own == nil {
		own = &lane{server: server, waiting: map[string]bool{}}
		l.byServer[server] = own
	}
	if own.running < l.width {
		own.running++
		l.holders[key], l.running[key] = own, false
		return true
	}
	switch asEdit, waiting := own.waiting[key]; {
	case edited && !asEdit:
		own.edits, own.waiting[key] = append(own.edits, key), true
	case !waiting:
		own.checks, own.waiting[key] = append(own.checks, key), false
	}
	return false
}

// leave ends the key's run.
func (l *lanes) leave(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running[key] {
		l.wake(key)
	}
	delete(l.running, key)
	l.handOn(key)
}

// withdraw is for a key that may have been woken to run, and will not.
func (l *lanes) withdraw(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, running := l.running[key]; !running {
		l.handOn(key)
	}
}

// handOn gives the key's place, if it has one, to the next in line.
func (l *lanes) handOn(key string) {
	own := l.holders[key]
	if own == nil {
		return
	}
	delete(l.holders, key)
	for next, ok := own.next(); ok; next, ok = own.next() {
		l.wake(next)
		if l.holders[next] == nil {
			l.holders[next] = own
			return
		}
	}
	if own.running--; own.running == 0 {
		delete(l.byServer, own.server)
	}
}

func (l *lane) next() (string, bool) {
	for _, line := range []*[]string{&l.edits, &l.checks} {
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
