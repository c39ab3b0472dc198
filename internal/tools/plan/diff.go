package plan

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// diff calls found for each of the smallest parts in which two values of a spec differ.
func diff(field string, was, is any, found func(field string, was, is any)) {
	if reflect.DeepEqual(was, is) {
		return
	}
	oldFields, wasMapping := was.(fields)
	newFields, isMapping := is.(fields)
	oldItems, _ := was.([]any)
	newItems, _ := is.([]any)
	switch {
	case wasMapping && isMapping:
		for _, name := range union(oldFields, newFields, strings.Compare) {
			diff(strings.TrimPrefix(field+"."+name, "."), oldFields[name], newFields[name], found)
		}
	case hasMappings(oldItems) && hasMappings(newItems):
		diffItems(field, oldItems, newItems, found)
	default:
		found(field, was, is)
	}
}

func hasMappings(items []any) bool {
	return slices.ContainsFunc(items, func(item any) bool {
		_, isMapping := item.(fields)
		return isMapping
	})
}

// diffItems skips the items that two lists begin and end with, so that an item that is inserted does not make all
// later ones look edited.
func diffItems(field string, was, is []any, found func(field string, was, is any)) {
	for len(was) > 0 && len(is) > 0 && reflect.DeepEqual(was[len(was)-1], is[len(is)-1]) {
		was, is = was[:len(was)-1], is[:len(is)-1]
	}
	item := func(items []any, i int) any {
		if i < len(items) {
			return items[i]
		}
		return nil
	}
	for i := range max(len(was), len(is)) {
		diff(fmt.Sprintf("%s[%d]", field, i), item(was, i), item(is, i), found)
	}
}

var (
	// hiddenField matches the topics, which are secret, and a certificate, which nobody can read.
	hiddenField = regexp.MustCompile(`Topic$|^caPEM$`)
	// secretURL matches a URL with a password or a query, and the URL of a webhook.
	secretURL = regexp.MustCompile(`://.*[@?]|/api/integrations/`)
	bareWord  = regexp.MustCompile(`^[\w./@-]+$`)
)

// show writes a value of a spec on one line, as YAML's flow style would.
func show(field string, value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "none"
	case fields:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, name+": "+show(name, value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, show(field, item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if value != "" && hiddenField.MatchString(field) || secretURL.MatchString(value) {
			return "(hidden)"
		}
		if !bareWord.MatchString(value) || value == "none" {
			return strconv.Quote(value)
		}
	}
	return fmt.Sprint(value)
}
