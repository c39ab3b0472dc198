package export

import (
	"os"
	"path/filepath"
	"strings"
)

// Result is the exported manifests. Two exports of an unchanged server are identical.
type Result struct {
	Files []File
	// Warnings say what was left out. Text from the server is quoted in them.
	Warnings []string
}

// File is the manifests that belong together. Each starts with ---, so files can be concatenated.
type File struct {
	Name string
	YAML string
}

// Text gives all the files as one stream of YAML documents.
func (r *Result) Text() string {
	var text strings.Builder
	for _, file := range r.Files {
		text.WriteString(file.YAML)
	}
	return text.String()
}

// WriteFiles writes the files into a directory, which it creates if necessary.
func (r *Result) WriteFiles(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range r.Files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), []byte(file.YAML), 0o644); err != nil {
			return err
		}
	}
	return nil
}
