package manifest

import (
	"fmt"
	"slices"
)

// emptyKeys gives the path of each key under a value that has nothing after it, such as ".members" or
// ".layers[0].days". It must run before the schema is applied, which drops those keys.
func emptyKeys(value any) (paths []string) {
	switch v := value.(type) {
	case map[string]any:
		for name, inner := range v {
			if inner == nil {
				paths = append(paths, "."+name)
			}
			for _, path := range emptyKeys(inner) {
				paths = append(paths, "."+name+path)
			}
		}
		slices.Sort(paths)
	case []any:
		for i, item := range v {
			for _, path := range emptyKeys(item) {
				paths = append(paths, fmt.Sprintf("[%d]%s", i, path))
			}
		}
	}
	return paths
}

// emptyKeysOfSpec gives the paths of the spec's keys that have nothing after them, such as spec.members. Such a key is
// harmless in the metadata, where generators write creationTimestamp: null.
func emptyKeysOfSpec(fields map[string]any) []string {
	if spec, isGiven := fields["spec"]; isGiven && spec == nil {
		return []string{"spec"}
	}
	paths := emptyKeys(fields["spec"])
	for i, path := range paths {
		paths[i] = "spec" + path
	}
	return paths
}
