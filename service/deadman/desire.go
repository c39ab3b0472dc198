package deadman

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// DefaultSeverity is the schema's default, which an empty severity stands for too.
const DefaultSeverity = "critical"

const longestPause = 30 * 24 * time.Hour

// desiredSwitch is the switch that a spec asks for at one moment.
type desiredSwitch struct {
	terdut.SwitchSettings
	// storedMatcher is how the server is known to spell the matcher.
	storedMatcher string
	pause         v1alpha1.AppliedPause
	// pauseAhead says that the spec has a pause which has not started.
	pauseAhead bool
	// changesAt is the start of a pause that is ahead, or the end of a running one.
	changesAt time.Time
	// pauseContinues says that the pause builds on one that the status shows.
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

// pauseOf gives the start and the end of the spec's pause, or zero times if it has none.
func pauseOf(spec v1alpha1.TerdutDeadmanSwitchSpec, now time.Time) (start, end time.Time, err error) {
	if spec.PauseFrom == "" && spec.PauseUntil == "" {
		return start, end, nil
	}
	if end, err = spec.PauseUntil.Parse(); err != nil {
		return start, end, converge.Invalid("spec.pauseUntil", err)
	}
	start, end = now, end.Truncate(time.Second)
	if spec.PauseFrom != "" {
		if start, err = spec.PauseFrom.Parse(); err != nil {
			return start, end, converge.Invalid("spec.pauseFrom", err)
		}
		start = start.Truncate(time.Second)
		if start.After(end) {
			return start, end, converge.Invalid("spec.pauseUntil", errors.New("must be after pauseFrom"))
		}
	}
	if end.Sub(start) > longestPause {
		return start, end, converge.Invalid("spec.pauseUntil", errors.New("must be at most 30 days after the start of the pause, which is pauseFrom or else now"))
	}
	return start, end, nil
}

// addPause adds the pause to the timeout. Terdut counts the timeout from the last heartbeat, which may date from the
// start of the pause. So a running pause keeps its seconds, and changes only by as much as its end has moved.
//
// A pause that starts late gets only the time that is left. If the switch has not fired by then, that is enough.
func (d *desiredSwitch) addPause(end time.Time, last *v1alpha1.AppliedSwitch, now time.Time) {
	d.changesAt = end
	d.pause = v1alpha1.AppliedPause{Until: end.Format(time.RFC3339), Seconds: end.Unix() - now.Unix()}

	lastEnd, err := v1alpha1.Timestamp(last.Pause.Until).Parse()
	lastTimeout := max(last.TimeoutSeconds-last.Pause.Seconds, d.TimeoutSeconds)
	d.pauseContinues = err == nil && now.Unix() < lastEnd.Unix()+lastTimeout
	if d.pauseContinues {
		total := lastTimeout + last.Pause.Seconds + end.Unix() - lastEnd.Unix()
		d.pause.Seconds = max(d.pause.Seconds, total-d.TimeoutSeconds)
	}
	d.TimeoutSeconds += d.pause.Seconds
}

// keepingPause preserves a running pause that the status does not show, as after a restore. Its only trace is a longer
// timeout in Terdut. That timeout is kept if it lasts until the end, and otherwise the time that is left is added to it.
func (d desiredSwitch) keepingPause(observedTimeout int64, lastsUntil func(end time.Time) bool) desiredSwitch {
	excess := observedTimeout - (d.TimeoutSeconds - d.pause.Seconds)
	if d.pause.Until == "" || d.pauseContinues || excess <= 0 {
		return d
	}
	if excess >= d.pause.Seconds && lastsUntil(d.changesAt) {
		excess -= d.pause.Seconds
	}
	d.TimeoutSeconds, d.pause.Seconds = d.TimeoutSeconds+excess, d.pause.Seconds+excess
	return d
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

// formatTimeout leaves out the seconds of a pause, which shrink until it is applied, so that the
// message of a suspended switch stays the same.
func (d desiredSwitch) formatTimeout() string {
	if d.pause.Until == "" {
		return converge.Seconds(d.TimeoutSeconds)
	}
	return converge.Seconds(d.TimeoutSeconds-d.pause.Seconds) + " plus the time until " + d.pause.Until
}

func (d desiredSwitch) applied() *v1alpha1.AppliedSwitch {
	applied := &v1alpha1.AppliedSwitch{Matcher: d.Matcher, TimeoutSeconds: d.TimeoutSeconds, Severity: d.Severity, Pause: d.pause}
	if d.storedMatcher != d.Matcher {
		applied.StoredMatcher = d.storedMatcher
	}
	return applied
}

func (d desiredSwitch) isApplied(status *v1alpha1.TerdutDeadmanSwitchStatus) bool {
	return status.LastApplied != nil && *status.LastApplied == *d.applied() && status.Remote.Name == d.Name
}

func (d desiredSwitch) pauseNote() string {
	switch {
	case d.pauseAhead:
		return ", to be paused from " + d.changesAt.Format(time.RFC3339)
	case d.pause.Until != "":
		return ", paused until " + d.pause.Until
	default:
		return ""
	}
}

// fingerprint describes a switch in the format of Step.Fingerprint.
func fingerprint(s terdut.SwitchSettings) string {
	return fmt.Sprintf("%q %q %d %q", s.Name, bareTerms(s.Matcher), s.TimeoutSeconds, s.Severity)
}
