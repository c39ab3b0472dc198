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

	planTime         quantity = "planning one edit (s)"
	planCPUTime      quantity = "planning one edit, CPU time (s)"
	largePlanCPUTime quantity = "the same for ten times the company, CPU time (s)"
)

func (s settings) planTargets() []target {
	teams := s.companyTeams()
	return []target{
		{fmt.Sprintf("Planning one edit for %s teams ÷ %d: CPU time", thousands(10*teams), teams), figure{planTrial, largePlanCPUTime}, figure{planTrial, planCPUTime}, linear},
	}
}

func (s *stage) planCompanies(ctx context.Context) error {
	wall, cpu, err := s.planOneEdit(ctx, s.companyTeams())
	if err != nil {
		return err
	}
	_, largeCPU, err := s.planOneEdit(ctx, 10*s.companyTeams())
	if err != nil {
		return err
	}
	s.record(planTime, wall.Seconds())
	s.record(planCPUTime, cpu.Seconds())
	s.record(largePlanCPUTime, largeCPU.Seconds())
	return nil
}

// planOneEdit times the whole command, from its start, for an edit of one switch's timeout.
func (s *stage) planOneEdit(ctx context.Context, teams int) (wall, cpu time.Duration, err error) {
	dir, err := os.MkdirTemp("", "plan")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(dir)
	var c company
	c.addEverything(teams)
	old, edited := filepath.Join(dir, "old.yaml"), filepath.Join(dir, "new.yaml")
	err = s.writeManifests(old, &c)
	c.objects[len(c.objects)-1].(*v1alpha1.TerdutDeadmanSwitch).Spec.Timeout = "20m"
	if err := errors.Join(err, s.writeManifests(edited, &c)); err != nil {
		return 0, 0, err
	}

	command := exec.CommandContext(ctx, s.programs[operatorProgram], "plan", "-f", edited, "--against", old, "--endpoint=")
	started := time.Now()
	output, err := command.CombinedOutput()
	if want := fmt.Sprintf("0 to add, 1 to change, 0 to delete. %d team", teams-1); err != nil || !strings.Contains(string(output), want) {
		return 0, 0, errors.Join(err, fmt.Errorf("the plan is not that of the edit: %.2000s", output))
	}
	return time.Since(started), command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

func (s *stage) writeManifests(path string, c *company) error {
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
	return os.WriteFile(path, text, 0o600)
}
