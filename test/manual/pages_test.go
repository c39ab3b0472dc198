package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// root is the top of the checkout.
const root = "../.."

// page is what the tests need of a Markdown file.
type page struct {
	links   []string
	anchors []string
	// yaml holds the fenced blocks of that language.
	yaml []string
	// fenced holds the fenced blocks of every language, in their order.
	fenced []fencedBlock
}

type fencedBlock struct{ language, text string }

// glob gives paths from the top of the checkout, and at least one for each pattern.
func glob(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := fs.Glob(os.DirFS(root), pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		paths = append(paths, found...)
	}
	return paths
}

func allPages(t *testing.T) []string { return glob(t, "*.md", "docs/*.md", "docs/kinds/*.md") }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(content)
}

func readPage(t *testing.T, path string) (p page) {
	t.Helper()
	source := []byte(read(t, path))
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	require.NoError(t, ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			id, _ := node.AttributeString("id")
			p.anchors = append(p.anchors, fmt.Sprintf("%s", id))
		case *ast.FencedCodeBlock:
			block := fencedBlock{string(node.Language(source)), string(node.Lines().Value(source))}
			p.fenced = append(p.fenced, block)
			if block.language == "yaml" {
				p.yaml = append(p.yaml, block.text)
			}
		}
		return ast.WalkContinue, nil
	}))
	return p
}
