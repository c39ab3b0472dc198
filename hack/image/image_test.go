package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	encoding "encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/require"
)

func TestEachPlatformGetsItsBinaryAndTheRoots(t *testing.T) {
	programs := map[string]string{
		"amd64": writeProgram(t, elf.EM_X86_64, elf.PT_LOAD),
		"arm64": writeProgram(t, elf.EM_AARCH64, elf.PT_LOAD),
	}
	dir := filepath.Join(t.TempDir(), "image")
	require.NoError(t, run("terdut-operator", "v1.2.3", dir, []string{"amd64=" + programs["amd64"], "arm64=" + programs["arm64"]}))

	top, err := layout.ImageIndexFromPath(dir)
	require.NoError(t, err)
	require.NoError(t, validate.Index(top))
	tags := manifests(t, top)
	require.Len(t, tags, 1)
	require.Equal(t, "v1.2.3", tags[0].Annotations["org.opencontainers.image.ref.name"])
	index, err := top.ImageIndex(tags[0].Digest)
	require.NoError(t, err)

	var platforms []string
	for _, manifest := range manifests(t, index) {
		platforms = append(platforms, manifest.Platform.String())
		image, err := index.Image(manifest.Digest)
		require.NoError(t, err)
		config, err := image.ConfigFile()
		require.NoError(t, err)
		require.Equal(t, "65532:65532", config.Config.User)
		require.Equal(t, []string{"/terdut-operator"}, config.Config.Entrypoint)

		tag := name.MustParseReference("terdut-operator:v1.2.3").(name.Tag)
		archived, err := tarball.ImageFromPath(dir+"-"+config.Architecture+".tar", &tag)
		require.NoError(t, err)

		files := regularFiles(t, image)
		require.Equal(t, files, regularFiles(t, archived))
		program, err := os.ReadFile(programs[config.Architecture])
		require.NoError(t, err)
		require.Len(t, files, 2)
		require.Equal(t, program, files["terdut-operator"])
		require.True(t, x509.NewCertPool().AppendCertsFromPEM(files["etc/ssl/certs/ca-certificates.crt"]))
	}
	require.Equal(t, []string{"linux/amd64", "linux/arm64"}, platforms)
}

func TestContainerdGetsTheNameThatAPodAsksFor(t *testing.T) {
	for repository, want := range map[string]string{
		"terdut-operator":              "docker.io/library/terdut-operator:dev",
		"acme/operator":                "docker.io/acme/operator:dev",
		"localhost:5000/acme/operator": "localhost:5000/acme/operator:dev",
	} {
		top, err := layout.ImageIndexFromPath(build(t, repository))
		require.NoError(t, err)
		require.Equal(t, want, manifests(t, top)[0].Annotations["io.containerd.image.name"])
	}
}

func TestTwoBuildsGiveTheSameBytes(t *testing.T) {
	first, second := build(t, "operator"), build(t, "operator")
	for _, suffix := range []string{"/index.json", "-amd64.tar"} {
		want, err := os.ReadFile(first + suffix)
		require.NoError(t, err)
		got, err := os.ReadFile(second + suffix)
		require.NoError(t, err)
		require.Equal(t, want, got, suffix)
	}
}

func TestABadNameOrTagIsRefused(t *testing.T) {
	for _, bad := range [][2]string{{"Acme/Operator", "dev"}, {"operator:v1", "dev"}, {"operator", "v1.0.0+build"}, {"operator", ""}} {
		require.ErrorContains(t, run(bad[0], bad[1], t.TempDir(), nil), "are not an image's name and tag", bad)
	}
}

func TestWhatCouldNotRunIsRefused(t *testing.T) {
	static := writeProgram(t, elf.EM_X86_64, elf.PT_LOAD)
	for arg, want := range map[string]string{
		static:              "is not ARCH=BINARY",
		"riscv64=" + static: "neither amd64 nor arm64",
		"arm64=" + static:   "is for EM_X86_64, not arm64",
		"amd64=main.go":     "is not a Linux program",
		"amd64=" + writeProgram(t, elf.EM_X86_64, elf.PT_INTERP): "is dynamically linked",
	} {
		require.ErrorContains(t, run("operator", "dev", t.TempDir(), []string{arg}), want)
	}
}

// build returns the directory of a new layout.
func build(t *testing.T, repository string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "image")
	require.NoError(t, run(repository, "dev", dir, []string{"amd64=" + writeProgram(t, elf.EM_X86_64, elf.PT_LOAD)}))
	return dir
}

// writeProgram writes the headers of an ELF file with one segment.
func writeProgram(t *testing.T, machine elf.Machine, segment elf.ProgType) string {
	t.Helper()
	headers := struct {
		File    elf.Header64
		Segment elf.Prog64
	}{
		File: elf.Header64{
			Ident:     [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Machine:   uint16(machine),
			Version:   uint32(elf.EV_CURRENT),
			Phoff:     uint64(encoding.Size(elf.Header64{})),
			Phentsize: uint16(encoding.Size(elf.Prog64{})),
			Phnum:     1,
		},
		Segment: elf.Prog64{Type: uint32(segment)},
	}
	var content bytes.Buffer
	require.NoError(t, encoding.Write(&content, encoding.LittleEndian, headers))
	path := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
	return path
}

func manifests(t *testing.T, index v1.ImageIndex) []v1.Descriptor {
	t.Helper()
	manifest, err := index.IndexManifest()
	require.NoError(t, err)
	return manifest.Manifests
}

func regularFiles(t *testing.T, image v1.Image) map[string][]byte {
	t.Helper()
	stream := mutate.Extract(image)
	defer stream.Close()
	files := map[string][]byte{}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		if header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(archive)
			require.NoError(t, err)
		}
	}
}
