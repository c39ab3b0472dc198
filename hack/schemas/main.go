// Schemas writes a JSON schema for each version of the given CRDs, named as kubeconform looks for them.
//
//	go run ./hack/schemas DIRECTORY CRD...
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"
)

// schema is untyped so that a keyword which the CRDs start to use is carried over.
type schema = map[string]any

type definition struct {
	Spec struct {
		Group    string
		Names    struct{ Kind, Singular string }
		Versions []struct {
			Name   string
			Schema struct{ OpenAPIV3Schema schema }
		}
	}
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: schemas DIRECTORY CRD...")
	}
	if err := os.MkdirAll(os.Args[1], 0o750); err != nil {
		log.Fatal(err)
	}
	for _, file := range os.Args[2:] {
		if err := convert(file, os.Args[1]); err != nil {
			log.Fatalf("%s: %v", file, err)
		}
	}
}

func convert(file, directory string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var crd definition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		root := version.Schema.OpenAPIV3Schema
		tighten(root)
		root["$schema"] = "http://json-schema.org/draft-07/schema#"
		required, _ := root["required"].([]any)
		root["required"] = append([]any{"apiVersion", "kind", "metadata"}, required...)
		maps.Copy(child(root, "properties"), schema{
			"apiVersion": schema{"enum": []string{crd.Spec.Group + "/" + version.Name}},
			"kind":       schema{"enum": []string{crd.Spec.Names.Kind}},
			"status":     schema{"type": "object", "description": "Written by the operator."},
		})
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(root); err != nil {
			return err
		}
		name := fmt.Sprintf("%s_%s.json", crd.Spec.Names.Singular, version.Name)
		if err := os.WriteFile(filepath.Join(directory, name), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// tighten states what the API server implies: an unknown field is an error, and a field with a default may be left out.
// Of the keywords that only Kubernetes knows, it keeps those that can refuse a value. `plan` reads them, and editors
// ignore them.
func tighten(node schema) {
	if node == nil {
		return
	}
	translateRules(node)
	if node["x-kubernetes-list-type"] == "set" {
		node["uniqueItems"] = true
	}
	delete(node, "x-kubernetes-list-type")
	delete(node, "x-kubernetes-map-type")
	if node["type"] == "integer" {
		delete(node, "format")
	}
	tighten(child(node, "items"))
	tighten(child(node, "additionalProperties"))
	properties := child(node, "properties")
	for name := range properties {
		tighten(child(properties, name))
		node["additionalProperties"] = false
	}
	if required, ok := node["required"].([]any); ok {
		node["required"] = slices.DeleteFunc(required, func(name any) bool {
			return child(properties, fmt.Sprint(name))["default"] != nil
		})
	}
}

func child(node schema, key string) schema {
	found, _ := node[key].(schema)
	return found
}
