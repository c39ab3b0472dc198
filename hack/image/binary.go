package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"slices"
)

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// binary is a program that can run in an otherwise empty image.
type binary struct {
	arch    string
	content []byte
}

// readBinary refuses now what would otherwise fail in the pod, with no better hint than "no such file or directory".
func readBinary(arch, path string) (binary, error) {
	machine, known := machines[arch]
	if !known {
		return binary{}, fmt.Errorf("the architecture %q is neither amd64 nor arm64", arch)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return binary{}, err
	}
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return binary{}, fmt.Errorf("%s is not a Linux program: %w", path, err)
	}
	if program.Machine != machine {
		return binary{}, fmt.Errorf("%s is for %s, not %s", path, program.Machine, arch)
	}
	if slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
		return binary{}, fmt.Errorf("%s is dynamically linked; build it with CGO_ENABLED=0", path)
	}
	return binary{arch: arch, content: content}, nil
}
