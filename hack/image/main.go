// Image packs built binaries into a multi-platform OCI layout. It needs no container engine and no base image, and the
// same binaries always give the same digest.
//
//	image -version VERSION -output DIR ARCH=BINARY...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

func main() {
	version := flag.String("version", "dev", "the image's tag and version label")
	output := flag.String("output", "image", "the directory of the OCI layout")
	flag.Parse()
	if err := run(*version, *output, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(version, output string, args []string) error {
	if len(args) == 0 {
		return errors.New("give a binary for each architecture, such as amd64=bin/terdut-operator")
	}
	var binaries []binary
	for _, arg := range args {
		arch, path, ok := strings.Cut(arg, "=")
		if !ok {
			return fmt.Errorf("%q is not ARCH=BINARY, such as amd64=bin/terdut-operator", arg)
		}
		binary, err := readBinary(arch, path)
		if err != nil {
			return err
		}
		binaries = append(binaries, binary)
	}
	digest, err := writeLayout(output, version, binaries)
	if err != nil {
		return err
	}
	fmt.Printf("Built terdut-operator:%s, %s\n", version, digest)
	return nil
}
