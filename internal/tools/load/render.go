package load

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// render reads what a --render prints.
func (v *version) render(ctx context.Context, command string) error {
	name := "--render " + quote(command)
	text, err := v.run(ctx, name, "sh", "-c", command)
	if err != nil {
		return err
	}
	if v.isOld && !anyObject.MatchString(text) {
		return fmt.Errorf("the output of %s: %w", name, ErrEmpty)
	}
	file, err := manifest.Parse("the output of "+name, text, v.namespace)
	if err != nil {
		return err
	}

	var named, charts []string
	for _, word := range wordsOf(command) {
		named = append(named, v.path(word))
	}
	file.Trace(func(origin string) (string, []*manifest.Object) {
		chart, template, _ := strings.Cut(origin, "/") // Helm starts with the chart's name, and not with its directory.
		charts = append(charts, chart)
		for _, dir := range named {
			if isChart(dir) && exists(filepath.Join(dir, template)) {
				return v.name(filepath.Join(dir, template)), nil
			}
		}
		return origin, nil
	})
	v.stopWatching(named, charts)

	v.add(name, file)
	for _, d := range file.Indirect {
		if d.Paths == nil { // The output still has an object that cannot be read.
			w := v.watch(filepath.Join(v.dir, "rendered"), d.What+" "+d.Name, d.What)
			w.name, w.digests = d.File, append(w.digests, d.Digest)
		}
	}
	return nil
}

// stopWatching is for what a command has rendered: the paths that it names, and the charts that its output names.
func (v *version) stopWatching(paths, charts []string) {
	for key, w := range v.watched {
		isRendered := slices.Contains(paths, w.path) || len(w.chart) == 1 && slices.Contains(charts, w.chart[0])
		switch {
		case !isRendered:
		case w.deployer != nil: // Still watch the paths. `flux build` uses --path, and misses an edit of spec.path.
			w.digests = w.deployer.Paths
		case !w.steers:
			delete(v.watched, key)
		}
	}
}
