package load

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// maxKustomization is the size of the largest kustomization that is parsed. Of a larger one, only the words are read.
const maxKustomization = 1 << 20

// kustomization is as much of a kustomization as tells which folders to render.
type kustomization struct {
	// resources has the paths of the files and directories that it lists, and inputs those of the other files that it
	// names, such as patches.
	resources, inputs []string
	// isComponent says that it only makes sense as a part of another.
	isComponent bool
	isRemote    bool
	// isBroken says that it cannot be parsed, or that it lists something which is not there.
	isBroken   bool
	mentionsUs bool
}

func (v *version) isKustomizationFile(path string) bool {
	return slices.Contains(kustomizationNames, filepath.Base(path)) && v.kustomization(filepath.Dir(path)) != nil
}

// kustomization reads the kustomization of a directory, once. It gives nil if there is none.
func (v *version) kustomization(dir string) *kustomization {
	if k, known := v.kustomizations[dir]; known {
		return k
	}
	v.kustomizations[dir] = nil
	for _, name := range kustomizationNames {
		if path := filepath.Join(dir, name); isRegular(path) {
			v.kustomizations[dir] = readKustomization(path)
			break
		}
	}
	return v.kustomizations[dir]
}

func readKustomization(path string) *kustomization {
	dir := filepath.Dir(path)
	text, _ := readText(path, path) // kubectl says what is wrong with it.
	k := &kustomization{mentionsUs: manifest.Mentions(text)}
	words := wordsOf(text)
	listed := words // If it cannot be parsed, any word may be a resource.
	fields, ok := parseFields(text)
	k.isBroken = !ok
	if ok {
		if api := fields["apiVersion"]; len(api) == 1 && strings.Contains(api[0], "fluxcd.io") {
			return nil // Flux's Kustomization is another thing, whatever its file is called.
		}
		k.isComponent = slices.Contains(fields["kind"], "Component")
		listed = slices.Concat(
			fields["resources"], fields["bases"], fields["components"], fields["generators"], fields["transformers"])
	}

	for _, name := range listed {
		switch resource := resolveFrom(dir, name); {
		case isRegular(resource), isKustomized(resource):
			k.resources = append(k.resources, resource)
		case strings.Contains(name, ":"), strings.HasPrefix(name, "github.com/"):
			k.isRemote = true
		case isDir(resource) && !holds(resource, dir): // It lacks a kustomization, but may hold files of ours.
			k.resources, k.isBroken = append(k.resources, resource), true
		default:
			k.isBroken = true
		}
	}
	for _, word := range words {
		if input := resolveFrom(dir, word); isRegular(input) && !slices.Contains(k.resources, input) {
			k.inputs = append(k.inputs, input)
		}
		for _, home := range append(fields["helmGlobals"], "charts") { // helmCharts names the charts that lie there.
			if chart := resolveFrom(resolveFrom(dir, home), word); isChart(chart) {
				k.inputs = append(k.inputs, chart)
			}
		}
	}
	return k
}

func isKustomized(dir string) bool {
	return slices.ContainsFunc(kustomizationNames, func(name string) bool { return isRegular(filepath.Join(dir, name)) })
}

// parseFields gives the text, or the list of texts, under each key at the top of a YAML file.
func parseFields(text string) (fields map[string][]string, ok bool) {
	var document yaml.Node
	if len(text) > maxKustomization || yaml.Unmarshal([]byte(text), &document) != nil {
		return nil, false
	}
	fields = map[string][]string{}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return fields, true
	}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		values := fields[pair[0].Value]
		for _, node := range slices.Concat(pair[1:], pair[1].Content) {
			if node.Kind == yaml.ScalarNode && node.Value != "" {
				values = append(values, node.Value)
			}
		}
		fields[pair[0].Value] = values
	}
	return fields, true
}

// wordsOf gives whatever could be a path in a command or in YAML, apart from comments.
func wordsOf(text string) (words []string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		words = append(words, strings.FieldsFunc(line, func(r rune) bool {
			return strings.ContainsRune(" \t\n\"'`,:;=()[]{}<>|&", r)
		})...)
	}
	return words
}
