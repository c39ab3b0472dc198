package converge

import (
	"cmp"
	"time"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/service/inventory"
)

// ObjectState is what the operator remembers about an object between reconciles. It is not in the status, so a restart
// loses it.
type ObjectState struct {
	LastActive LastActive

	inFlightUntil time.Time
	inFlightCause error
	// wroteAt is when the object last wrote to Terdut. lists is the inventory that its last plan used.
	wroteAt time.Time
	lists   *inventory.Inventory
	// missedBefore is the time of the last write that went through an earlier inventory. A list that was read before
	// this time may lack the write.
	missedBefore time.Time
	drift        repeatedDrift
	// serverGeneration is the generation that the TerdutServer had when Terdut last agreed with the spec, or 0.
	serverGeneration int64
	// deleted is the resources whose deletion Terdut has answered with success or a 404.
	deleted []v1alpha1.Identity
}

// MarkWriteInFlight notes that a write of unknown outcome may have been sent at this moment. It may still reach Terdut
// until the request timeout has passed, so until then nothing is created and no deletion counts as finished.
func (o *ObjectState) MarkWriteInFlight(now time.Time, cause error) {
	o.inFlightUntil, o.inFlightCause = now.Add(terdut.RequestTimeout), cause
}

// WriteInFlight says whether a write of unknown outcome may still take effect.
func (o *ObjectState) WriteInFlight(now time.Time) bool { return now.Before(o.inFlightUntil) }

func (o *ObjectState) inFlightError(now time.Time) error {
	if o.WriteInFlight(now) {
		return cmp.Or(o.inFlightCause, ErrRetry)
	}
	return nil
}

// settle notes that the object's resource has been found, so no create of it is still on its way.
func (o *ObjectState) settle() { o.inFlightUntil, o.deleted = time.Time{}, nil }

// useLists notices when the server has a new inventory, for example after its API key was rotated. The new inventory
// knows nothing of the writes that went through the old one.
func (o *ObjectState) useLists(lists *inventory.Inventory) {
	if o.lists != lists {
		o.lists, o.missedBefore = lists, o.wroteAt
	}
}
