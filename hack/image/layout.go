package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	programPath = "terdut-operator"
	rootsPath   = "etc/ssl/certs/ca-certificates.crt"
	// A number, since the kubelet cannot tell whether a name is root.
	user = "65532:65532"
)

type platformImage struct {
	arch  string
	image v1.Image
}

// writeLayout writes the images under a single tag, and returns the digest of their index.
func writeLayout(dir string, tag name.Tag, images []platformImage) (v1.Hash, error) {
	var index v1.ImageIndex = empty.Index
	for _, built := range images {
		platform := &v1.Platform{OS: "linux", Architecture: built.arch}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: built.image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return v1.Hash{}, err
	}
	names := layout.WithAnnotations(map[string]string{
		"org.opencontainers.image.ref.name": tag.TagStr(),
		// containerd imports under this name as it stands, and looks for a pod's short name under docker.io.
		"io.containerd.image.name": strings.Replace(tag.Name(), name.DefaultRegistry+"/", "docker.io/", 1),
	})
	if err := path.AppendIndex(index, names); err != nil {
		return v1.Hash{}, err
	}
	return index.Digest()
}

func newImage(version string, binary binary) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           "linux",
		Architecture: binary.arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       user,
			Entrypoint: []string{"/" + programPath},
			Cmd:        []string{"run"},
			Labels: map[string]string{
				"org.opencontainers.image.title":   "terdut-operator",
				"org.opencontainers.image.version": version,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	layer, err := newLayer([]entry{
		{name: "etc/", mode: 0o755},
		{name: "etc/ssl/", mode: 0o755},
		{name: "etc/ssl/certs/", mode: 0o755},
		{name: rootsPath, mode: 0o644, content: roots()},
		{name: programPath, mode: 0o755, content: binary.content},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// entry is a file or, if its name ends in a slash, a directory.
type entry struct {
	name    string
	mode    int64
	content []byte
}

func newLayer(entries []entry) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, entry := range entries {
		if err := writer.WriteHeader(&tar.Header{Name: entry.name, Mode: entry.mode, Size: int64(len(entry.content))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(entry.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer),
		tarball.WithCompressionLevel(gzip.DefaultCompression), tarball.WithCompressedCaching)
}

// roots gives Mozilla's roots as pinned in go.mod. The build machine's own might include a company's or a proxy's.
func roots() []byte {
	var text []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is trusted only in part.
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
