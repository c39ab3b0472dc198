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

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/require"
)

func TestEachPlatformGetsItsBinaryAndTheRoots(t *testing.T) {
	programs := map[string]string{
		"amd64": writeProgram(t, elf.EM_X86_64, elf.PT_LOAD),
		"arm64": writeProgram(t, elf.EM_AARCH64, elf.PT_LOAD),
	}
	dir := t.TempDir()
	require.NoError(t, run("v1.2.3", dir, []string{"amd64=" + programs["amd64"], "arm64=" + programs["arm64"]}))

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

		files := regularFiles(t, image)
		program, err := os.ReadFile(programs[config.Architecture])
		require.NoError(t, err)
		require.Len(t, files, 2)
		require.Equal(t, program, files["terdut-operator"])
		require.True(t, x509.NewCertPool().AppendCertsFromPEM(files["etc/ssl/certs/ca-certificates.crt"]))
	}
	require.Equal(t, []string{"linux/amd64", "linux/arm64"}, platforms)
}

func TestTheDigestIsReproducible(t *testing.T) {
	binaries := []binary{{arch: "amd64", content: []byte("program")}}
	first, err := writeLayout(t.TempDir(), "dev", binaries)
	require.NoError(t, err)
	second, err := writeLayout(t.TempDir(), "dev", binaries)
	require.NoError(t, err)
	require.Equal(t, first, second)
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
		require.ErrorContains(t, run("dev", t.TempDir(), []string{arg}), want)
	}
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
