// Image packs built binaries into a multi-platform OCI layout, and beside it into DIR-ARCH.tar for Docker. It needs no
// container engine and no base image, and the same binaries always give the same bytes.
//
//	image -name REPOSITORY -version VERSION -output DIR ARCH=BINARY...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	repository := flag.String("name", "terdut-operator", "the image's name, without a tag")
	version := flag.String("version", "dev", "the image's tag and version label")
	output := flag.String("output", "image", "the directory of the OCI layout")
	flag.Parse()
	if err := run(*repository, *version, *output, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(repository, version, output string, args []string) error {
	tag, err := name.NewTag(repository + ":" + version)
	if err != nil || tag.TagStr() != version {
		return fmt.Errorf("%q and %q are not an image's name and tag, such as registry.example.com/terdut-operator and v0.1.0",
			repository, version)
	}
	if len(args) == 0 {
		return errors.New("give a binary for each architecture, such as amd64=bin/terdut-operator")
	}
	var images []platformImage
	for _, arg := range args {
		arch, path, ok := strings.Cut(arg, "=")
		if !ok {
			return fmt.Errorf("%q is not ARCH=BINARY, such as amd64=bin/terdut-operator", arg)
		}
		binary, err := readBinary(arch, path)
		if err != nil {
			return err
		}
		image, err := newImage(version, binary)
		if err != nil {
			return fmt.Errorf("building the %s image: %w", arch, err)
		}
		images = append(images, platformImage{arch: arch, image: image})
	}
	digest, err := writeLayout(output, tag, images)
	if err != nil {
		return err
	}
	// One for each platform, because Docker's classic image store holds only one under a tag.
	for _, built := range images {
		if err := tarball.WriteToFile(filepath.Clean(output)+"-"+built.arch+".tar", tag, built.image); err != nil {
			return err
		}
	}
	fmt.Printf("Built %s, %s\n", tag, digest)
	return nil
}
