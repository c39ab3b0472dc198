package sandbox

import (
	"strings"
	"sync"
)

// logBuffer collects a program's output, and can be read while the program writes.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// tail is as much of the end as suits an error message.
func (b *logBuffer) tail() string {
	const keep = 30
	lines := strings.Split(strings.TrimSpace(b.String()), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}
