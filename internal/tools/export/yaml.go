package export

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
)

// This file writes YAML itself because the libraries leave some invisible characters, such as the
// ones that reverse text in a terminal, unescaped. It also keeps fields in the order of their type.

type document[Spec any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`
}

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func manifest[Spec any](kind, namespace, name string, spec Spec) string {
	whole := document[Spec]{v1alpha1.SchemeGroupVersion.String(), kind, metadata{name, namespace}, spec}
	return "---\n" + strings.Join(lines(reflect.ValueOf(whole)), "\n") + "\n"
}

// lines gives a value in block style, without the fields that are zero.
func lines(value reflect.Value) []string {
	switch value.Kind() {
	case reflect.Struct:
		return mapping(value)
	case reflect.Slice:
		var all []string
		for _, item := range value.Seq2() {
			all = append(all, indent("- ", lines(item))...)
		}
		return all
	case reflect.Int64:
		return []string{strconv.FormatInt(value.Int(), 10)}
	case reflect.Bool:
		return []string{strconv.FormatBool(value.Bool())}
	default:
		return []string{scalar(value.String())}
	}
}

func mapping(object reflect.Value) []string {
	var all []string
	for field, value := range object.Fields() {
		if value.IsZero() {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch value.Kind() {
		case reflect.Struct:
			all = append(append(all, key+":"), indent("  ", lines(value))...)
		case reflect.Slice:
			all = append(append(all, key+":"), lines(value)...)
		default:
			all = append(all, key+": "+lines(value)[0])
		}
	}
	return all
}

// indent leads the first line with the given two characters, and the others with two spaces.
func indent(first string, block []string) []string {
	for i := range block {
		block[i] = first + block[i]
		first = "  "
	}
	return block
}

var (
	plainText = regexp.MustCompile(`^([A-Za-z][-\w./=,@]*( [-\w./=,@]+)*|([0-9]+[dhms])+)$`)
	keyword   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// scalar leaves bare only what every YAML version reads as that string. Go's escapes are YAML's too.
func scalar(text string) string {
	if plainText.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
