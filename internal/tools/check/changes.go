package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

func (p *probe) recordChanges(feature feature, write terdut.Route, changes []string) {
	if len(changes) > 0 {
		p.record(feature, write, found(differs, changes...))
	}
}

// changes names the fields that were not read back as they were sent. It shows numbers, but no text.
func changes[T any](sent, read T) []string {
	want, got := flatten(sent), flatten(read)
	paths := maps.Clone(want)
	maps.Copy(paths, got)

	var changed []string
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		_, notNumber := strconv.Atoi(got[path])
		switch {
		case want[path] == got[path]:
		case isZero(got[path]):
			changed = append(changed, fmt.Sprintf("%q is read back empty", path))
		case isZero(want[path]):
			changed = append(changed, fmt.Sprintf("%q is not cleared", path))
		case notNumber == nil:
			changed = append(changed, fmt.Sprintf("%q of %s is read back as %s", path, want[path], got[path]))
		default:
			changed = append(changed, fmt.Sprintf("%q is read back changed", path))
		}
	}
	return changed
}

func isZero(value string) bool { return value == "" || value == `""` || value == "0" }

// flatten gives the JSON of each string and number in a wire value, by its path.
func flatten[T any](wire T) map[string]string {
	leaves := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var members map[string]json.RawMessage
		var items []json.RawMessage
		if json.Unmarshal(value, &members) != nil && json.Unmarshal(value, &items) != nil {
			leaves[path] = string(value)
		}
		for name, member := range members {
			walk(join(path, name), member)
		}
		for i, item := range items {
			walk(fmt.Sprintf("%s[%d]", path, i), item)
		}
	}
	if whole, err := json.Marshal(wire); err == nil {
		walk("", whole)
	}
	return leaves
}
