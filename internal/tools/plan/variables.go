package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
	"github.com/terdut-operator/terdut-operator/operator/refs"
)

// Flux and envsubst fill in variables such as ${DOMAIN} before the API server sees a manifest. So a value that is
// refused in the files may be fine in the cluster.

const renderAdvice = "; it has a ${variable}, so give the command that fills that in with --render"

func hasVariable(text string) bool { return strings.Contains(text, "${") }

// hasVariableAt says whether a field of an object, such as spec.layers[0].from, holds a variable.
func hasVariableAt(obj *manifest.Object, field string) bool {
	var value any = obj.Fields()
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		switch parent := value.(type) {
		case fields:
			value = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value = parent[i]
			}
		}
	}
	return hasVariable(fmt.Sprint(value))
}

// hasVariableEndpoint says whether a TerdutServer is refused for a variable in an endpoint. A plan needs no endpoint.
func hasVariableEndpoint(obj *manifest.Object) bool {
	if obj.Kind != refs.KindServer || obj.Fault == nil {
		return false
	}
	field := obj.Fault.Field
	return (field == "spec.endpoint" || field == "spec.webhookEndpoint") && hasVariableAt(obj, field)
}
