package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/terdut-operator/terdut-operator/manifests"
)

// schema is the part of JSON Schema that the generated files use. A test fails when they come to use more.
type schema struct {
	Type    string
	Default any
	Enum    []string
	// Pattern only ever refuses what is blank.
	Pattern    *regexp.Regexp
	Required   []string
	Properties map[string]*schema
	Items      *schema
	// AdditionalProperties is false beside Properties, and otherwise the schema of a map's values, if there is one.
	AdditionalProperties json.RawMessage

	Minimum, Maximum                                        *float64
	MinLength, MaxLength, MinItems, MaxItems, MaxProperties *float64
}

// schemas has the schema of each kind.
var schemas = sync.OnceValue(func() map[string]*schema {
	byKind := map[string]*schema{}
	files, _ := fs.Glob(manifests.Schemas, "schemas/*") // They are embedded and tested, so nothing here can fail.
	for _, file := range files {
		var root schema
		content, _ := manifests.Schemas.ReadFile(file)
		_ = json.Unmarshal(content, &root)
		byKind[root.Properties["kind"].Enum[0]] = &root
	}
	return byKind
})

// apply fills in the defaults of a decoded value, and gives the first thing that the schema refuses. It never shows a
// value, which may be a topic.
func (s *schema) apply(value any, path *field.Path) *FieldError {
	isType, problem := "", ""
	switch v := value.(type) {
	case map[string]any:
		if s.Type == "object" {
			return s.applyToFields(v, path)
		}
	case []any:
		isType, problem = "array", within(float64(len(v)), s.MinItems, s.MaxItems, "must have at %s %.0f items")
		for i := 0; i < len(v) && s.Items != nil && problem == ""; i++ {
			if fault := s.Items.apply(v[i], path.Index(i)); fault != nil {
				return fault
			}
		}
	case string:
		isType, problem = "string", within(float64(utf8.RuneCountInString(v)), s.MinLength, s.MaxLength, "must have at %s %.0f characters")
		if s.Pattern != nil && !s.Pattern.MatchString(v) {
			problem = "must not be blank"
		}
		if s.Enum != nil && !slices.Contains(s.Enum, v) {
			problem = "must be " + strings.Join(s.Enum, " or ")
		}
	case int:
		return s.apply(float64(v), path)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			isType, problem = "integer", within(v, s.Minimum, s.Maximum, "must be at %s %.0f")
		}
	case bool:
		isType = "boolean"
	}
	if wanted := cmp.Or(s.Type, "string"); isType != wanted {
		problem = "must be " + typeNames[wanted]
	}
	if problem == "" {
		return nil
	}
	return &FieldError{path.String(), problem}
}

var typeNames = map[string]string{
	"object": "a mapping", "array": "a list", "integer": "a whole number", "boolean": "true or false",
	"string": "text; a number, yes or no needs quotes, and a duration its unit",
}

func (s *schema) applyToFields(fields map[string]any, path *field.Path) *FieldError {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	for name, property := range s.Properties {
		if fields[name] == nil && property.Default != nil {
			fields[name] = runtime.DeepCopyJSONValue(property.Default)
		}
	}
	if problem := within(float64(len(fields)), nil, s.MaxProperties, "must have at %s %.0f entries"); problem != "" {
		return &FieldError{path.String(), problem}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		property := s.Properties[name]
		switch {
		case property != nil:
		case s.Properties != nil:
			return &FieldError{path.Child(name).String(), "unknown field" + Suggest(name, slices.Collect(maps.Keys(s.Properties)))}
		case json.Unmarshal(s.AdditionalProperties, &property) != nil:
			continue // The schema leaves metadata and status open.
		}
		if fault := property.apply(fields[name], path.Child(name)); fault != nil {
			return fault
		}
	}
	for _, name := range s.Required {
		if fields[name] == nil {
			return &FieldError{path.Child(name).String(), "must be given"}
		}
	}
	return nil
}

// within says which limit a number breaks, or gives "".
func within(number float64, least, most *float64, rule string) string {
	switch {
	case least != nil && number < *least:
		return fmt.Sprintf(rule, "least", *least)
	case most != nil && number > *most:
		return fmt.Sprintf(rule, "most", *most)
	default:
		return ""
	}
}
