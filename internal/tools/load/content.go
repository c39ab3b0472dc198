package load

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// content is what a file holds for the operator.
type content struct {
	mentionsUs bool
	// file is empty if the file is not named like a manifest, or if there is an err.
	file *manifest.File
	// err is why a manifest that mentions the operator cannot be read.
	err        error
	isTemplate bool
}

// placeholder is the start of an action of Helm, Jinja or ERB, where YAML would have a key or a value.
var placeholder = regexp.MustCompile(`(?m)(^\s*|[:,\[-]\s+)(\{\{|\{%|<%)`)

// content reads a file, once.
func (v *version) content(path string) *content {
	if v.contents[path] == nil {
		v.contents[path] = readContent(v.name(path), path, v.namespace)
	}
	return v.contents[path]
}

func readContent(name, path, namespace string) *content {
	c := &content{file: &manifest.File{}}
	if !isManifest(name) {
		c.mentionsUs = !isProse(name) && searchFile(path)
		return c
	}
	text, err := readText(name, path)
	if err != nil {
		if os.IsPermission(err) || searchFile(path) {
			c.mentionsUs, c.err = true, err
		}
		return c
	}
	c.mentionsUs = manifest.Mentions(text)
	file, err := manifest.Parse(name, text, namespace)
	if err != nil {
		c.err, c.isTemplate = err, placeholder.MatchString(text)
		return c
	}
	c.file = file
	return c
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

// isProse is true of documentation, where an object is only an example.
func isProse(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, filepath.Ext(name))
}

func readText(name, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return manifest.ReadText(name, file)
}

// searchFile says whether a file of any size mentions the operator. It looks into a packed chart, but into no program
// or other binary file.
func searchFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if filepath.Ext(path) == ".tgz" {
		unpacked, err := gzip.NewReader(file)
		return err == nil && search(io.LimitReader(unpacked, manifest.MaxText))
	}
	text := bufio.NewReader(file)
	start, _ := text.Peek(text.Size())
	isBinary := bytes.Contains(start, []byte{0, 0, 0}) // UTF-16 has zeros too, but not three in a row.
	return (isManifest(path) || !isBinary) && search(text)
}

// search reads a piece at a time, and drops the zeros of UTF-16.
func search(from io.Reader) bool {
	const overlap = 128 // A mention may lie across two pieces.
	piece, text := make([]byte, 32<<10), ""
	for {
		n, err := io.ReadFull(from, piece)
		text = text[max(0, len(text)-overlap):] + strings.ReplaceAll(string(piece[:n]), "\x00", "")
		if found := manifest.Mentions(text); found || err != nil {
			return found
		}
	}
}

// digestOf changes with what a file holds, but not with its encoding or its line endings.
func digestOf(path string) string {
	hash := sha256.New()
	if text, err := readText(path, path); err == nil {
		_, _ = io.WriteString(hash, text)
	} else if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(hash, file)
	}
	return string(hash.Sum(nil))
}
