package schemas

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// specsOf gives specs for a kind, in YAML. Each differs from the smallest valid spec in one field, or in one of the
// combinations.
func specsOf(kind string, spec schema) []string {
	specs := variants(spec, "spec")
	for _, fields := range combinations[kind] {
		specs = append(specs, mapping(spec, fields))
	}
	return specs
}

// variants gives the values to try in a field, and in all that the field holds.
func variants(s schema, name string) []string {
	values := slices.Concat([]string{smallest(s, name)}, samplesByType[s.Type], atLimits(s, name))
	switch {
	case s.Enum != nil:
		for _, value := range s.Enum {
			values = append(values, string(value.Raw), strings.ToUpper(string(value.Raw)))
		}
	case s.Type == "string":
		values = append(values, samplesOf(name)[1:]...)
	case s.Type == "array":
		item := smallest(*s.Items.Schema, name)
		values = append(values, "["+item+", "+item+"]")
		for _, value := range variants(*s.Items.Schema, name) {
			values = append(values, "["+value+"]")
		}
	case s.AdditionalProperties != nil:
		for _, value := range variants(*s.AdditionalProperties.Schema, name) {
			values = append(values, "{a: "+value+"}")
		}
	case s.Type == "object":
		values = append(values, mapping(s, "unknown: a"), mapping(s, "unknown: null"))
		for _, inner := range slices.Sorted(maps.Keys(s.Properties)) {
			for _, value := range variants(s.Properties[inner], inner) {
				values = append(values, mapping(s, inner+": "+value))
			}
		}
	}
	return values
}

// atLimits gives the values that just meet a field's upper limit, and those that just pass it.
func atLimits(s schema, name string) (values []string) {
	for over := range 2 {
		switch {
		case s.Maximum != nil:
			values = append(values, fmt.Sprint(int(*s.Maximum)+over))
		case s.MaxLength != nil:
			values = append(values, strings.Repeat("a", int(*s.MaxLength)+over), strings.Repeat("é", int(*s.MaxLength)+over))
		case s.MaxItems != nil:
			items := slices.Repeat([]string{smallest(*s.Items.Schema, name)}, int(*s.MaxItems)+over)
			values = append(values, "["+strings.Join(items, ", ")+"]")
		case s.MaxProperties != nil:
			var entries []string
			for i := range int(*s.MaxProperties) + over {
				entries = append(entries, fmt.Sprintf("a%d: a", i))
			}
			values = append(values, "{"+strings.Join(entries, ", ")+"}")
		}
	}
	return values
}

func samplesOf(name string) []string {
	if values, has := samples[name]; has {
		return values
	}
	return names
}

// smallest gives a valid value for a field.
func smallest(s schema, name string) string {
	switch {
	case s.Enum != nil:
		return string(s.Enum[0].Raw)
	case s.Type == "string":
		return samplesOf(name)[0]
	case s.Type == "array":
		return "[" + smallest(*s.Items.Schema, name) + "]"
	case s.Type == "object":
		return mapping(s, "")
	default:
		return cmp.Or(map[string]string{"boolean": "false"}[s.Type], "1")
	}
}

// mapping gives a mapping with some fields, and with the smallest value for each other field that it needs.
func mapping(s schema, fields string) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		isNeeded := slices.Contains(s.Required, name) || name == "teamRef" // A rule asks for a schedule's teamRef.
		if isNeeded && !strings.HasPrefix(fields, name+":") {
			entries = append(entries, name+": "+smallest(s.Properties[name], name))
		}
	}
	if fields != "" {
		entries = append(entries, fields)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// rulesOf gives each CEL rule in a schema as "path: message". The path has [] for an item of a list or of a map.
func rulesOf(s schema, path string) (rules []string) {
	for _, rule := range s.XValidations {
		rules = append(rules, strings.TrimPrefix(path+rule.FieldPath, ".")+": "+rule.Message)
	}
	for name, inner := range s.Properties {
		rules = append(rules, rulesOf(inner, path+"."+name)...)
	}
	if s.Items != nil {
		rules = append(rules, rulesOf(*s.Items.Schema, path+"[]")...)
	}
	if s.AdditionalProperties != nil {
		rules = append(rules, rulesOf(*s.AdditionalProperties.Schema, path+"[]")...)
	}
	return rules
}
