//go:build stack

package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terdut-operator/terdut-operator/test/playground"
)

// reloadDelay is how long a changed Secret or ConfigMap takes to reach a program. It is a slow case: the kubelet looks
// every 60 to 90 s, and the reloader beside the program has a delay of its own.
const reloadDelay = 130 * time.Second

// files has the text of each file, by its path in a volume.
type files map[string]string

// volume is the directory that a pod would mount.
type volume struct {
	dir string
	// read gives what prometheus-operator has generated for it by now.
	read    func(context.Context) (files, error)
	mounted files
}

// mount waits until the generated files have these phrases, and writes them.
func (s *stack) mount(v *volume, what string, phrases []string) {
	var first files
	s.await(what, playground.Patience, func(c *assert.CollectT) {
		var err error
		first, err = v.read(s.t.Context())
		require.NoError(c, err)
		for _, phrase := range phrases {
			assert.Contains(c, fmt.Sprint(first), phrase)
		}
	})
	require.NoError(s.t, v.write(first))
}

func (v *volume) write(next files) (err error) {
	for name := range v.mounted {
		err = errors.Join(err, os.Remove(filepath.Join(v.dir, name)))
	}
	for name, text := range next {
		path := filepath.Join(v.dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	v.mounted = next
	return err
}

// keepReloading hands each change to the program at the address, reloadDelay late, until the program has exited.
func (s *stack) keepReloading(v *volume, address string, exited <-chan struct{}) {
	type change struct {
		due   time.Time
		files files
	}
	ctx, done := s.t.Context(), make(chan struct{})
	s.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		var pending []change
		for latest := v.mounted; ; {
			select {
			case <-ctx.Done():
				return
			case <-exited:
				return
			case <-time.After(2 * time.Second):
			}
			// A kubelet, too, tries again after a failed read.
			generated, err := v.read(ctx)
			if err == nil && !maps.Equal(generated, latest) {
				pending, latest = append(pending, change{time.Now().Add(reloadDelay), generated}), generated
			}
			for ; len(pending) > 0 && time.Now().After(pending[0].due); pending = pending[1:] {
				assert.NoError(s.t, v.write(pending[0].files))
				_, err := call(context.WithoutCancel(ctx), http.MethodPost, "http://"+address+"/-/reload", "")
				assert.NoError(s.t, err)
			}
		}
	}()
}

// call sends JSON to Prometheus or Alertmanager, and gives the reply.
func call(ctx context.Context, method, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, reply)
	}
	return string(reply), err
}
