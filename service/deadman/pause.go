package deadman

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/converge"
)

// Terdut cannot pause a switch. The operator lengthens the switch's timeout instead, and restores it afterwards.

const longestPause = 30 * 24 * time.Hour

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
		return start, end, converge.Invalid("spec.pauseUntil",
			errors.New("must be at most 30 days after the start of the pause, which is pauseFrom or else now"))
	}
	return start, end, nil
}

// addPause adds the pause to the timeout. Terdut counts the timeout from the last heartbeat, which may have arrived at
// the start of the pause. So the seconds of a running pause do not shrink as time passes. They change only by as much
// as the end of the pause is moved.
//
// A pause that is applied late adds only the time that is left. That is enough unless the switch has already fired.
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

// keepingPause preserves a running pause that the status does not show, for example after a restore from a backup. The
// only trace of such a pause is a longer timeout in Terdut. If Terdut's timeout lasts until the end of the pause, that
// timeout becomes the desired one. Otherwise the desired timeout is Terdut's timeout plus the rest of the pause.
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

// staysQuietUntil says whether the timeout that Terdut holds keeps the switch from firing before the end of the pause.
func (p *planner) staysQuietUntil(ctx context.Context, observed terdut.Switch, end time.Time) bool {
	lastsFrom := func(heartbeat time.Time) bool { return heartbeat.Unix()+observed.TimeoutSeconds >= end.Unix() }
	latest, exact := lastHeartbeat(ctx, p.scope, observed)
	if exact {
		return lastsFrom(latest)
	}
	// The time of the last heartbeat is unknown, but it cannot be before the switch was created.
	if lastsFrom(observed.CreatedAt) {
		return true
	}
	// If the object has written to the switch before, the long timeout is its own write, whose reply was lost.
	status := p.obj.Status
	return status.LastApplied != nil && !status.Remote.Unconfirmed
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

// OrphanWarning gives the warning for a switch that is left in Terdut during a pause. Otherwise it gives "".
func OrphanWarning(obj *v1alpha1.TerdutDeadmanSwitch) string {
	applied := obj.Status.LastApplied
	if applied == nil || applied.Pause.Until == "" {
		return ""
	}
	paused := time.Duration(applied.TimeoutSeconds) * time.Second
	normal := paused - time.Duration(applied.Pause.Seconds)*time.Second
	return fmt.Sprintf("The switch is left in the middle of a pause, so its timeout in Terdut stays at %s, "+
		"and not %s, until someone changes it", paused, normal)
}
