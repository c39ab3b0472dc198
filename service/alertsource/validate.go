package alertsource

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// shortestTimeout allows for one heartbeat that is lost, or delayed by a reload of Alertmanager.
const shortestTimeout = 3 * time.Minute

// validate finds the faults that the schema cannot. With such a fault, prometheus-operator would either ignore a child
// without a warning, or write a configuration that Alertmanager refuses, which affects every namespace.
func validate(spec v1alpha1.TerdutAlertSourceSpec) error {
	for _, key := range slices.Sorted(maps.Keys(spec.ChildLabels)) {
		if faults := validation.IsQualifiedName(key); len(faults) > 0 {
			return converge.Invalid(fmt.Sprintf("spec.childLabels[%q]", key), errors.New(faults[0]))
		}
	}
	if err := validateRoute(cmp.Or(spec.Route, &v1alpha1.Route{})); err != nil {
		return err
	}
	if spec.Heartbeat == nil {
		return nil
	}
	timeout, err := timeoutOf(spec.Heartbeat).Parse()
	if err == nil && timeout < shortestTimeout {
		err = errors.New("must be at least 3m, since the heartbeat is sent once a minute")
	}
	if err != nil {
		return converge.Invalid("spec.heartbeat.timeout", err)
	}
	return nil
}

func validateRoute(route *v1alpha1.Route) error {
	for i, matcher := range route.Matchers {
		if err := validateMatcher(fmt.Sprintf("spec.route.matchers[%d]", i), matcher); err != nil {
			return err
		}
	}
	return cmp.Or(
		validateGroupBy(route.GroupBy),
		validateInterval("spec.route.groupWait", route.GroupWait),
		validateInterval("spec.route.groupInterval", route.GroupInterval),
		validateInterval("spec.route.repeatInterval", route.RepeatInterval),
	)
}

// errLabelName refuses a label name that only some Alertmanagers accept. Before 0.27, and in classic mode, such a name
// makes Alertmanager refuse its whole configuration. prometheus-operator does not check the name.
var errLabelName = errors.New("must be a label name of letters, digits and underscores, which starts with no digit")

func validateGroupBy(names []string) error {
	for i, name := range names {
		path := fmt.Sprintf("spec.route.groupBy[%d]", i)
		switch {
		case name == "..." && len(names) > 1:
			return converge.Invalid(path, errors.New("... stands for all labels, and must be the only entry"))
		case name != "..." && !model.LegacyValidation.IsValidLabelName(name):
			return converge.Invalid(path, errLabelName)
		case slices.Contains(names[:i], name):
			return converge.Invalid(path, fmt.Errorf("%q is listed twice", name))
		}
	}
	return nil
}

func validateInterval[D duration](path string, d D) error {
	_, err := d.Parse()
	if d != "" && err != nil {
		return converge.Invalid(path, err)
	}
	return nil
}

func validateMatcher(path string, matcher v1alpha1.RouteMatcher) error {
	if !model.LegacyValidation.IsValidLabelName(matcher.Name) {
		return converge.Invalid(path+".name", errLabelName)
	}
	if !strings.HasSuffix(matcher.MatchType, "~") {
		return nil
	}
	// prometheus-operator compiles the expression as it is, and Alertmanager with anchors, so both must be valid.
	for _, expression := range []string{matcher.Value, "^(?:" + matcher.Value + ")$"} {
		if _, err := regexp.Compile(expression); err != nil {
			return converge.Invalid(path+".value", err)
		}
	}
	return nil
}

// validateURL checks a webhook URL that was made by hand. Its errors never show the URL.
func validateURL(text string) error {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, isInvisible) {
		return errors.New("it has a newline, a space or a byte-order mark, or is saved as UTF-16")
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("it is not a URL that starts with http:// or https://")
	}
	return nil
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
