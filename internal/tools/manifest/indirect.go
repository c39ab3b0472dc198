package manifest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// Indirect is a document whose effect on the operator's objects only another program can work out. It either hides
// such objects, or is a deployer: an object that tells Flux or Argo CD which files to apply, and how.
type Indirect struct {
	// File is the file that has the document.
	File string
	// Kind and Name are the document's own, if it has any.
	Kind, Name string
	// What describes the document, as in "an object that SOPS has encrypted".
	What string
	// Paths has the folders that a deployer applies, from the top of its repository. They may be patterns.
	Paths []string
	// IsShallow says that a deployer does not apply the subfolders of its paths.
	IsShallow bool
	// Digest changes with the document's keys and values, but not with its comments or layout.
	Digest string

	origin string
}

func (p *parser) indirect(node *yaml.Node, what string, paths ...string) *Indirect {
	found := &Indirect{
		File: p.name, Kind: kindOf(node), Name: text(node, "metadata", "name"),
		What: what, Paths: paths, origin: p.originOf(node),
	}
	dropOrigin(node)
	hash := sha256.New()
	writeValues(hash, node)
	found.Digest = string(hash.Sum(nil))
	p.Indirect = append(p.Indirect, found)
	return found
}

func writeValues(to io.Writer, node *yaml.Node) {
	node = resolved(node)
	fmt.Fprintf(to, "%d %q", len(node.Content), node.Value)
	for _, inner := range node.Content {
		writeValues(to, inner)
	}
}

// noteIfNested notes a document that has one of our objects inside it, as a chart's values may.
func (p *parser) noteIfNested(node *yaml.Node) {
	if hasNested(node) {
		p.indirect(node, "an object inside another document")
	}
}

func hasNested(node *yaml.Node) bool {
	if node.Kind == yaml.ScalarNode {
		return strings.Contains(node.Value, "apiVersion: "+v1alpha1.SchemeGroupVersion.Group)
	}
	_, metadata := child(node, "metadata")
	return metadata != nil && isOurs(node) || slices.ContainsFunc(node.Content, hasNested)
}

func (p *parser) noteIfDeployer(node *yaml.Node) {
	group, _, _ := strings.Cut(text(node, "apiVersion"), "/")
	var what string
	var paths []string
	switch kindOf(node) + "." + group {
	case "Kustomization.kustomize.toolkit.fluxcd.io":
		what, paths = "a Flux Kustomization", texts(node, "spec", "path")
		if paths == nil {
			paths = []string{"."}
		}
	case "HelmRelease.helm.toolkit.fluxcd.io":
		if text(node, "spec", "chart", "spec", "sourceRef", "kind") == "GitRepository" {
			what, paths = "a Flux HelmRelease", texts(node, "spec", "chart", "spec", "chart")
		}
	case "Application.argoproj.io":
		what, paths = "an Argo CD Application", argoPaths(node)
	case "ApplicationSet.argoproj.io":
		what, paths = "an Argo CD ApplicationSet", texts(node, "spec", "generators", "git", "directories", "path")
		for _, template := range find(node, "spec", "template") {
			paths = append(paths, argoPaths(template)...)
		}
	}
	if paths != nil {
		p.indirect(node, what, paths...).IsShallow = group == "argoproj.io" && !recurses(node)
	}
}

func argoPaths(application *yaml.Node) []string {
	return slices.Concat(texts(application, "spec", "source", "path"), texts(application, "spec", "sources", "path"))
}

// recurses says whether an Application, or an ApplicationSet's template, has Argo CD read subfolders.
func recurses(node *yaml.Node) bool {
	return text(node, "directory", "recurse") == "true" || slices.ContainsFunc(node.Content, recurses)
}

// IsKeptByFlux says whether an object has the mark with which Flux is told not to prune it.
func IsKeptByFlux(obj Typed) bool {
	const mark = "kustomize.toolkit.fluxcd.io/prune"
	return obj.GetAnnotations()[mark] == "disabled" || obj.GetLabels()[mark] == "disabled"
}
