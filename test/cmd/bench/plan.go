package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

const (
	planTrial = "plan"

	planCPUTime      quantity = "planning one edit, CPU time (s)"
	kustomizeCPUTime quantity = "kubectl kustomize for both versions, CPU time (s)"
	largePlanCPUTime quantity = "planning one edit to ten times the teams, CPU time (s)"

	manifestsFile = "on-call.yaml"
)

func (s settings) planTargets() []target {
	teams := s.companyTeams()
	planning := func(teams int) string { return "Planning one edit to " + thousands(teams) + " teams" }
	of := func(q quantity) figure { return figure{planTrial, q} }
	return []target{
		{planning(teams) + " ÷ `kubectl kustomize` of both versions: CPU time", of(planCPUTime), of(kustomizeCPUTime), 0.5},
		{planning(teams) + ": peak memory (MiB)", of(peakMemory), figure{}, 150},
		{fmt.Sprintf("%s ÷ %d: CPU time", planning(10*teams), teams), of(largePlanCPUTime), of(planCPUTime), linear},
	}
}

func (s *stage) planCompanies(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "plan")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	old, edited := filepath.Join(dir, "old"), filepath.Join(dir, "new")

	small, err := s.planOneEdit(ctx, old, edited, s.companyTeams())
	if err != nil {
		return err
	}
	var rendering time.Duration
	for _, version := range []string{old, edited} {
		used, err := runMeasured(exec.CommandContext(ctx, s.cluster.KubectlPath(), "kustomize", version))
		if err != nil {
			return err
		}
		rendering += used.cpu
	}
	large, err := s.planOneEdit(ctx, old, edited, 10*s.companyTeams())
	if err != nil {
		return err
	}
	s.record(planCPUTime, small.cpu.Seconds())
	s.record(peakMemory, small.peakKiB/1024)
	s.record(kustomizeCPUTime, rendering.Seconds())
	s.record(largePlanCPUTime, large.cpu.Seconds())
	return nil
}

// planOneEdit writes two versions that differ in one switch's timeout, and measures the whole command that plans them.
func (s *stage) planOneEdit(ctx context.Context, old, edited string, teams int) (usage, error) {
	var c company
	c.addEverything(teams)
	err := s.writeVersion(old, &c)
	c.objects[len(c.objects)-1].(*v1alpha1.TerdutDeadmanSwitch).Spec.Timeout = "20m"
	if err := errors.Join(err, s.writeVersion(edited, &c)); err != nil {
		return usage{}, err
	}

	used, err := runMeasured(exec.CommandContext(ctx, s.programs[operatorProgram], "plan", "--endpoint=",
		"-f", filepath.Join(edited, manifestsFile), "--against", filepath.Join(old, manifestsFile)))
	want := fmt.Sprintf("0 to add, 1 to change, 0 to delete. %d team", teams-1)
	if err == nil && !strings.Contains(used.output, want) {
		err = fmt.Errorf("the plan is not that of the edit: %.2000s", used.output)
	}
	return used, err
}

// writeVersion makes a folder with one file of manifests, and a kustomization that lists the file.
func (s *stage) writeVersion(dir string, c *company) error {
	var text []byte
	for _, obj := range c.objects {
		kind, kindErr := s.kube.GroupVersionKindFor(obj)
		obj.GetObjectKind().SetGroupVersionKind(kind)
		document, err := yaml.Marshal(obj)
		if err := errors.Join(kindErr, err); err != nil {
			return err
		}
		text = fmt.Appendf(text, "---\n%s", document)
	}
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, manifestsFile), text, 0o600),
		os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("resources: ["+manifestsFile+"]\n"), 0o600),
	)
}

// usage is what a command printed, and what it cost.
type usage struct {
	output  string
	cpu     time.Duration
	peakKiB float64
}

// runMeasured runs a command to its end. It polls for the peak memory, because the figure that Linux gives at a child's
// exit is never less than the parent's own peak.
func runMeasured(command *exec.Cmd) (used usage, err error) {
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		return used, err
	}
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for {
		select {
		case <-time.After(2 * time.Millisecond):
			kibibytes, _ := peakKiB(command.Process.Pid) // It fails once the command has exited.
			used.peakKiB = max(used.peakKiB, kibibytes)
		case err := <-exited:
			if err != nil {
				return used, fmt.Errorf("%s: %w: %.2000s", command, err, output.String())
			}
			used.output, used.cpu = output.String(), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
			return used, nil
		}
	}
}
