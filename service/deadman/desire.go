package deadman

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// DefaultSeverity is the schema's default. An empty severity means the same.
const DefaultSeverity = "critical"

// desiredSwitch is the switch that a spec asks for at one moment.
type desiredSwitch struct {
	terdut.SwitchSettings
	// storedMatcher is the matcher as Terdut returns it, which may differ in spaces, quotes or order.
	storedMatcher string
	pause         v1alpha1.AppliedPause
	// pauseAhead says that the spec has a pause which has not started.
	pauseAhead bool
	// changesAt is when the timeout changes next: the start of a planned pause, or the end of a running one.
	changesAt time.Time
	// pauseContinues says that the pause continues one that status.lastApplied shows.
	pauseContinues bool
}

func desire(obj *v1alpha1.TerdutDeadmanSwitch, clusterName string, now time.Time) (desiredSwitch, error) {
	spec, last := obj.Spec, cmp.Or(obj.Status.LastApplied, &v1alpha1.AppliedSwitch{})
	timeout, err := spec.Timeout.Parse()
	if err != nil {
		return desiredSwitch{}, converge.Invalid("spec.timeout", err)
	}
	desired := desiredSwitch{SwitchSettings: terdut.SwitchSettings{
		Name:           Name(obj, clusterName),
		Matcher:        strings.TrimSpace(spec.Matcher),
		TimeoutSeconds: int64(timeout / time.Second),
		Severity:       cmp.Or(strings.ToLower(strings.TrimSpace(spec.Severity)), DefaultSeverity),
	}}
	if desired.Matcher == "" {
		return desiredSwitch{}, converge.Invalid("spec.matcher", converge.ErrBlank)
	}
	desired.storedMatcher = desired.Matcher
	if last.Matcher == desired.Matcher {
		desired.storedMatcher = cmp.Or(last.StoredMatcher, desired.Matcher)
	}
	start, end, err := pauseOf(spec, now)
	switch {
	case err != nil:
		return desiredSwitch{}, err
	case now.Before(start):
		desired.pauseAhead, desired.changesAt = true, start
	case now.Before(end):
		desired.addPause(end, last, now)
	}
	return desired, nil
}

func (d desiredSwitch) compare(observed terdut.SwitchSettings) converge.Differences {
	var differences converge.Differences
	differences.Compare("name", observed.Name, d.Name)
	if observed.Matcher != d.storedMatcher {
		differences.Compare("matcher", observed.Matcher, d.Matcher)
	}
	if observed.TimeoutSeconds != d.TimeoutSeconds {
		differences.Compare("timeout", converge.Seconds(observed.TimeoutSeconds), d.formatTimeout())
	}
	differences.Compare("severity", observed.Severity, d.Severity)
	return differences
}

// formatTimeout gives the end of a pause instead of its seconds. The seconds shrink until the pause is applied, so they
// would change a suspended switch's message at every reconcile.
func (d desiredSwitch) formatTimeout() string {
	if d.pause.Until == "" {
		return converge.Seconds(d.TimeoutSeconds)
	}
	return converge.Seconds(d.TimeoutSeconds-d.pause.Seconds) + " plus the time until " + d.pause.Until
}

func (d desiredSwitch) applied() *v1alpha1.AppliedSwitch {
	applied := &v1alpha1.AppliedSwitch{
		Matcher: d.Matcher, TimeoutSeconds: d.TimeoutSeconds, Severity: d.Severity, Pause: d.pause,
	}
	if d.storedMatcher != d.Matcher {
		applied.StoredMatcher = d.storedMatcher
	}
	return applied
}

func (d desiredSwitch) isApplied(status *v1alpha1.TerdutDeadmanSwitchStatus) bool {
	return status.LastApplied != nil && *status.LastApplied == *d.applied() && status.Remote.Name == d.Name
}

// fingerprint describes a switch in the format of Step.Fingerprint.
func fingerprint(s terdut.SwitchSettings) string {
	return fmt.Sprintf("%q %q %d %q", s.Name, bareTerms(s.Matcher), s.TimeoutSeconds, s.Severity)
}
