package alertsource

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service"
)

// shortestTimeout leaves room for one lost heartbeat and a reload.
const shortestTimeout = 3 * time.Minute

// validate finds what the schema cannot, before prometheus-operator drops a child for it in silence.
func validate(spec v1alpha1.TerdutAlertSourceSpec) error {
	for _, key := range slices.Sorted(maps.Keys(spec.ChildLabels)) {
		if faults := validation.IsQualifiedName(key); len(faults) > 0 {
			return service.Invalid(fmt.Sprintf("spec.childLabels[%q]", key), errors.New(faults[0]))
		}
	}
	for i, matcher := range cmp.Or(spec.Route, &v1alpha1.Route{}).Matchers {
		if _, err := regexp.Compile(matcher.Value); err != nil && strings.HasSuffix(matcher.MatchType, "~") {
			return service.Invalid(fmt.Sprintf("spec.route.matchers[%d].value", i), err)
		}
	}
	if spec.Heartbeat == nil {
		return nil
	}
	timeout, err := spec.Heartbeat.Timeout.Parse()
	if err == nil && timeout < shortestTimeout {
		err = errors.New("must be at least 3m, since the heartbeat is sent once a minute")
	}
	if err != nil {
		return service.Invalid("spec.heartbeat.timeout", err)
	}
	return nil
}
