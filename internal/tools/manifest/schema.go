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
	Type       string
	Default    any
	Enum       []string
	Pattern    *regexp.Regexp
	Required   []string
	Properties map[string]*schema
	Items      *schema
	// AdditionalProperties is the schema of a map's values.
	AdditionalProperties mapValues

	Minimum, Maximum                                        *float64
	MinLength, MaxLength, MinItems, MaxItems, MaxProperties *float64

	// These are the messages of the CEL rules that the generator turned into Pattern and MinItems.
	PatternErrorMessage, MinItemsErrorMessage string
	// Rules are the CEL rules that JSON Schema cannot state.
	Rules []rule `json:"x-kubernetes-validations"`

	// No two items of a list may be equal, or have the same values in the fields that ItemKeys names.
	UniqueItems bool
	ItemKeys    []string `json:"x-kubernetes-list-map-keys"`
}

// mapValues has no schema if the keyword is false, as it is for an object with fixed fields.
type mapValues struct{ of *schema }

func (m *mapValues) UnmarshalJSON(data []byte) error {
	if string(data) == "false" {
		return nil
	}
	return json.Unmarshal(data, &m.of)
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
	if wanted := cmp.Or(s.Type, "string"); typeOf(value) != wanted {
		return &FieldError{path.String(), "must be " + typeNames[wanted]}
	}
	var problem string
	var inner *FieldError
	switch v := value.(type) {
	case map[string]any:
		inner = s.applyToFields(v, path)
	case []any:
		inner = s.applyToItems(v, path)
	case string:
		problem = s.checkText(v)
	case int:
		problem = within(float64(v), s.Minimum, s.Maximum, "must be at %s %.0f")
	case float64:
		problem = within(v, s.Minimum, s.Maximum, "must be at %s %.0f")
	}
	if inner != nil {
		return inner
	}
	if problem != "" {
		return &FieldError{path.String(), problem}
	}
	// The rules come last, so that each can rely on the types and the required fields of its value.
	for _, rule := range s.Rules {
		if rule.holds != nil && !rule.holds(value) {
			return &FieldError{path.String(), rule.message}
		}
	}
	return nil
}

// typeOf gives a value's type in JSON Schema, or "" if it has a type that no field takes.
func typeOf(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int:
		return "integer"
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return "integer"
		}
	}
	return ""
}

var typeNames = map[string]string{
	"object": "a mapping", "array": "a list", "integer": "a whole number", "boolean": "true or false",
	"string": "text; a number, yes or no needs quotes, and a duration its unit",
}

func (s *schema) checkText(text string) string {
	length := float64(utf8.RuneCountInString(text))
	switch problem := within(length, s.MinLength, s.MaxLength, "must have at %s %.0f characters"); {
	case problem != "":
		return problem
	case s.Enum != nil && !slices.Contains(s.Enum, text):
		return "must be " + strings.Join(s.Enum, " or ")
	case s.Pattern != nil && !s.Pattern.MatchString(text):
		return cmp.Or(s.PatternErrorMessage, "must match "+s.Pattern.String())
	default:
		return ""
	}
}

func (s *schema) applyToItems(items []any, path *field.Path) *FieldError {
	if len(items) == 0 && s.MinItemsErrorMessage != "" {
		return &FieldError{path.String(), s.MinItemsErrorMessage}
	}
	if problem := within(float64(len(items)), s.MinItems, s.MaxItems, "must have at %s %.0f items"); problem != "" {
		return &FieldError{path.String(), problem}
	}
	seen := map[string]int{}
	for i, item := range items {
		if fault := s.Items.apply(item, path.Index(i)); fault != nil {
			return fault
		}
		if !s.UniqueItems && s.ItemKeys == nil {
			continue
		}
		identity := s.identityOf(item)
		if first, isRepeat := seen[identity]; isRepeat {
			return &FieldError{path.Index(i).String(), "is a duplicate of " + path.Index(first).String()}
		}
		seen[identity] = i
	}
	return nil
}

// identityOf gives what must tell an item from the other items of its list.
func (s *schema) identityOf(item any) string {
	fields, isMapping := item.(map[string]any)
	if !isMapping {
		return fmt.Sprint(item)
	}
	var keys []string
	for _, name := range s.ItemKeys {
		keys = append(keys, fmt.Sprint(fields[name]))
	}
	return fmt.Sprintf("%q", keys)
}

func (s *schema) applyToFields(fields map[string]any, path *field.Path) *FieldError {
	// A key with nothing after it counts as left out. An unknown one is kept, so that it is refused below.
	maps.DeleteFunc(fields, func(name string, value any) bool {
		return value == nil && (s.Properties == nil || s.Properties[name] != nil)
	})
	if s.Properties == nil && s.AdditionalProperties.of == nil {
		return nil // The schema leaves metadata and status open.
	}
	for name, property := range s.Properties {
		if property.Default != nil && fields[name] == nil {
			fields[name] = runtime.DeepCopyJSONValue(property.Default)
		}
	}
	if problem := within(float64(len(fields)), nil, s.MaxProperties, "must have at %s %.0f entries"); problem != "" {
		return &FieldError{path.String(), problem}
	}
	// A value such as ${URL} may be valid once Flux has filled it in, so its fault must not hide a certain one.
	var ofVariable *FieldError
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		property := cmp.Or(s.Properties[name], s.AdditionalProperties.of)
		if property == nil {
			known := slices.Collect(maps.Keys(s.Properties))
			return &FieldError{path.Child(name).String(), "unknown field" + Suggest(name, known)}
		}
		fault := property.apply(fields[name], path.Child(name))
		if text, _ := fields[name].(string); fault != nil && !strings.Contains(text, "${") {
			return fault
		}
		ofVariable = cmp.Or(ofVariable, fault)
	}
	for _, name := range s.Required {
		if fields[name] == nil {
			return &FieldError{path.Child(name).String(), "must be given"}
		}
	}
	return ofVariable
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
