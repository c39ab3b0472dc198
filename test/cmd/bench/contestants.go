package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

// program is the directory of a main package, from the top of the checkout. Each is a binary of its own, so that none
// carries another's code in its memory.
type program string

const (
	operatorProgram program = "cmd/terdut-operator"
	baselineProgram program = "test/cmd/bench/baseline"
	floorProgram    program = "test/cmd/bench/floor"
)

// programs gives the path of each binary.
type programs map[program]string

// buildPrograms builds all three as `make build` does the operator.
func buildPrograms(ctx context.Context, profile bool) (programs, error) {
	top, err := sandbox.Path(".")
	if err != nil {
		return nil, err
	}
	built := programs{}
	for _, p := range []program{operatorProgram, baselineProgram, floorProgram} {
		log.Printf("Building %s", p)
		built[p] = filepath.Join(top, "bin", "contestants", filepath.Base(string(p)))
		build := exec.CommandContext(ctx, "go", "build", "-ldflags", "-s -w", "-o", built[p])
		if profile {
			build.Args = append(build.Args, "-tags", "profile")
		}
		build.Dir, build.Stderr = filepath.Join(top, string(p)), os.Stderr
		build.Env = append([]string{"CGO_ENABLED=0"}, os.Environ()...)
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("building %s: %w", p, err)
		}
	}
	return built, nil
}

// contestant is a program with its flags.
type contestant struct {
	program program
	flags   []string
	// profiled says that -profile applies to it.
	profiled bool
}

func operator(flags ...string) contestant {
	return contestant{program: operatorProgram, flags: flags, profiled: true}
}

func baseline(workers int) contestant {
	return contestant{program: baselineProgram, flags: []string{"-workers", strconv.Itoa(workers)}}
}

func floor() contestant { return contestant{program: floorProgram} }

// running is the contestant that has the stage.
type running struct {
	*sandbox.Process
	// operator is nil for the others.
	operator *sandbox.Operator
	profiled bool
}

// start runs every contestant under the shipped ServiceAccount, so that the API server treats them alike.
func (s *stage) start(ctx context.Context, c contestant) error {
	command := sandbox.Command{
		Path: s.programs[c.program], Args: c.flags, Env: []string{"KUBECONFIG=" + s.cluster.OperatorKubeconfig},
	}
	if c.program != operatorProgram {
		process, err := s.cluster.StartProcess(command)
		s.running = &running{Process: process}
		return err
	}

	profiled, prefix := c.profiled && s.profileDir != "", filepath.Join(s.cluster.Dir(), "unwanted")
	if profiled {
		if err := os.MkdirAll(s.profileDir, 0o755); err != nil {
			return err
		}
		s.runs++
		prefix = filepath.Join(s.profileDir, fmt.Sprintf("%s-%d-%d", s.trial, s.round, s.runs))
	}
	command.Env = append(command.Env, "PROFILE_PREFIX="+prefix)
	process, err := s.cluster.StartOperatorWith(ctx, command)
	if err == nil {
		s.running = &running{Process: process.Process, operator: process, profiled: profiled}
	}
	return err
}

func (s *stage) stop(ctx context.Context) error {
	defer s.running.Kill()
	if !s.running.profiled {
		return nil
	}
	if err := s.running.Signal(syscall.SIGUSR1); err != nil {
		return err
	}
	code, err := s.running.Wait(ctx)
	if err == nil && code != 0 {
		err = s.explain(errors.New("the operator could not write its profiles"))
	}
	return err
}

// explain adds the end of the contestant's log.
func (s *stage) explain(err error) error {
	const shown = 3000
	output := s.running.Log()
	return fmt.Errorf("%w; its log ends:\n%s", err, output[max(0, len(output)-shown):])
}
