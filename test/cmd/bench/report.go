package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

const (
	page      = "docs/performance.md"
	chartFile = "performance.svg"

	beginMarker = "<!-- make bench: begin -->\n"
	endMarker   = "<!-- make bench: end -->\n"
)

// report is the run in Markdown.
func (b *bench) report() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Measured on %s, with %s and kube-apiserver %s.\n", hardware(), runtime.Version(), b.kubernetes)
	fmt.Fprintf(&text, "The fake Terdut answers after %s. The run took %.0f minutes.\n",
		terdutLatency, b.elapsed.Minutes())
	text.WriteString("A figure from several rounds is their median, with their range in brackets.\n")
	if b.profileDir != "" {
		text.WriteString("The operator was being profiled, which costs it time and memory.\n")
	}

	text.WriteString("\n| Measure | Target | Measured | Rounds | Verdict |\n|---|---|---|---|---|\n")
	for _, t := range b.targets() {
		values := t.values(b.samples)
		measured := ""
		if len(values) > 0 {
			measured = spreadOf(values).String()
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %d | %s |\n", t.measure, t.goal(), measured, len(values), t.judge(values))
	}
	return text.String()
}

func hardware() string {
	// Not every architecture names its model, and the figures are worth having without it.
	model, _ := procField("/proc/cpuinfo", "model name")
	kibibytes, _ := procKiB("/proc/meminfo", "MemTotal")
	return fmt.Sprintf("%d cores (%s) and %.0f GiB, %s/%s",
		runtime.NumCPU(), cmp.Or(model, "unknown model"), kibibytes/(1<<20), runtime.GOOS, runtime.GOARCH)
}

// publish puts the report and the chart in the docs.
func (b *bench) publish() error {
	path, err := sandbox.Path(page)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	figures := fmt.Sprintf("\n![Time to all Ready, and peak memory](%s)\n\n%s\n", chartFile, b.report())
	text, err := betweenMarkers(string(old), figures)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(path, []byte(text), 0o644),
		os.WriteFile(filepath.Join(filepath.Dir(path), chartFile), []byte(b.chart()), 0o644),
	)
}

func betweenMarkers(text, replacement string) (string, error) {
	before, rest, _ := strings.Cut(text, beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s needs the line %q, and later %q", page, beginMarker, endMarker)
	}
	return before + beginMarker + replacement + endMarker + after, nil
}
