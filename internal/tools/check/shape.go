package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// shape is how a reply compares with the Go type that decodes it. An unknown field in the reply is not a difference,
// but it may show what a missing field is called on this server.
type shape struct {
	differences []string
	// undated is the message for a missing creation time. The operator can do without that field.
	undated string
	// empty is set for a list with no items.
	empty bool
	// compared is set once there has been a reply.
	compared bool
}

func compareShape(body []byte, wire reflect.Type) shape {
	s := shape{compared: true}
	if json.Valid(body) { // The client's own error describes a reply that is not JSON.
		s.compare("", []json.RawMessage{bytes.TrimSpace(body)}, wire)
	}
	return s
}

func (s *shape) finding() finding {
	switch {
	case len(s.differences) > 0 && s.undated != "":
		return found(differs, append(s.differences, s.undated)...)
	case len(s.differences) > 0:
		return found(differs, s.differences...)
	case s.undated != "":
		return found(weakened, s.undated)
	case s.empty:
		return found(unseen, "the list is empty, so its fields were not seen")
	default:
		return found(works)
	}
}

func (s *shape) differ(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.differences, text) {
		s.differences = append(s.differences, text)
	}
}

// compare checks all the values at one path, such as the name of every item in a list, against their Go type.
func (s *shape) compare(path string, values []json.RawMessage, wire reflect.Type) {
	switch {
	case wire.Kind() == reflect.Slice:
		s.compareLists(path, values, wire)
	case wire.Kind() == reflect.Struct && wire != timeType:
		s.compareObjects(path, values, wire)
	default:
		if i := slices.IndexFunc(values, func(value json.RawMessage) bool { return !fits(value, wire) }); i >= 0 {
			s.mistyped(path, values[i], wire)
		}
	}
}

func (s *shape) compareLists(path string, lists []json.RawMessage, wire reflect.Type) {
	var all []json.RawMessage
	for _, list := range lists {
		if key, inner := wrapped(list, '['); inner != nil {
			s.differ("%s is an object, with the list under %s", subject(path), quoteName(key))
			list = inner
		}
		var items []json.RawMessage
		if json.Unmarshal(list, &items) != nil {
			s.mistyped(path, list, wire)
		}
		all = append(all, items...)
	}
	if path == "" {
		s.empty = len(all) == 0
	}
	s.compare(path+"[]", all, wire.Elem())
}

func (s *shape) compareObjects(path string, objects []json.RawMessage, wire reflect.Type) {
	seen := map[string][]json.RawMessage{}
	count := 0
	for _, object := range objects {
		var members map[string]json.RawMessage
		if json.Unmarshal(object, &members) != nil {
			s.mistyped(path, object, wire)
		} else if members != nil {
			count++
		}
		for name, value := range members {
			seen[name] = append(seen[name], value)
		}
	}
	if count == 0 {
		return
	}

	fields := fieldsOf(wire)
	var lacking []field
	for _, f := range fields {
		if values := take(seen, f.name); values != nil {
			s.compare(join(path, f.name), values, f.wire)
		} else {
			lacking = append(lacking, f)
		}
	}
	key, inner := wrapped(objects[0], '{')
	if inner != nil && len(lacking) == len(fields) {
		s.differ("%s has its fields under %s", subject(path), quoteName(key))
		return
	}
	for _, f := range lacking {
		s.lack(path, f, seen)
	}
}

// lack reports a field that no item has, and names the unknown fields that may be the same one under another name.
func (s *shape) lack(path string, f field, unknown map[string][]json.RawMessage) {
	var sameType, alike []string
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		if fits(unknown[name][0], f.wire) {
			sameType = append(sameType, quoteName(name))
			if similar(name, f.name) {
				alike = append(alike, quoteName(name))
			}
		}
	}
	text := "no " + subject(join(path, f.name))
	switch {
	case len(alike) > 0:
		text += ", but there is " + strings.Join(alike, " and ")
	case f.optional && f.wire != timeType, f.omittedWhenZero && len(sameType) == 0:
		return
	case len(sameType) > 0 && len(sameType) <= 3:
		text += ", but there is " + strings.Join(sameType, " and ")
	}
	if f.optional && f.wire == timeType {
		s.undated = text
	} else {
		s.differ("%s", text)
	}
}

func (s *shape) mistyped(path string, value json.RawMessage, wire reflect.Type) {
	got, known := map[byte]string{'{': "an object", '[': "a list", '"': "a string", 't': "a boolean", 'f': "a boolean"}[value[0]]
	if !known {
		got = "a number"
	}
	want := "an object"
	switch {
	case wire == timeType:
		want = "an RFC 3339 time"
	case wire.Kind() == reflect.Slice:
		want = "a list"
	case wire.Kind() == reflect.Map:
		want = "an object of strings"
	case wire.Kind() == reflect.String:
		want = "a string"
	case wire.Kind() == reflect.Int64:
		want = "a whole number"
	}
	s.differ("%s is %s, not %s", subject(path), got, want)
}

var timeType = reflect.TypeFor[time.Time]()

type field struct {
	name     string
	wire     reflect.Type
	optional bool
	// omittedWhenZero is for a ladder, where a server may leave out whatever is not set.
	omittedWhenZero bool
}

func fieldsOf(wire reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(wire) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields = append(fields, field{name, f.Type, options != "", wire == reflect.TypeFor[terdut.Escalation]()})
		}
	}
	return fields
}

// take removes a field's values. Like the client's decoder, it ignores letter case.
func take(seen map[string][]json.RawMessage, name string) []json.RawMessage {
	var values []json.RawMessage
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		if strings.EqualFold(key, name) {
			values = append(values, seen[key]...)
			delete(seen, key)
		}
	}
	return values
}

func fits(value json.RawMessage, wire reflect.Type) bool {
	return json.Unmarshal(value, reflect.New(wire).Interface()) == nil
}

// wrapped finds a value inside an envelope, such as the list in {"teams": [...]}. It gives the object's member that
// starts with the bracket, if there is exactly one.
func wrapped(value json.RawMessage, bracket byte) (key string, inner json.RawMessage) {
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) != nil {
		return "", nil
	}
	maps.DeleteFunc(members, func(_ string, member json.RawMessage) bool { return member[0] != bracket })
	if keys := slices.Collect(maps.Keys(members)); len(keys) == 1 {
		return keys[0], members[keys[0]]
	}
	return "", nil
}

// similar says whether two field names are alike. For example, timeoutSeconds and timeout are like timeout_seconds.
func similar(other, name string) bool {
	other = strings.ToLower(other)
	return strings.HasSuffix(other, name) || slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return len(word) > 2 && strings.Contains(other, word)
	})
}

func join(path, name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, "[]")+"."+name, ".")
}

func subject(path string) string {
	switch path {
	case "":
		return "the reply"
	case "[]":
		return "an item"
	default:
		return strconv.Quote(path)
	}
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,31}$`)

// quoteName quotes a JSON key for the report. A key that does not look like a field's name may be data, and is hidden.
func quoteName(name string) string {
	if !identifier.MatchString(name) {
		return "another name"
	}
	return strconv.Quote(name)
}
