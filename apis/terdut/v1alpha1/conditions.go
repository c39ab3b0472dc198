package v1alpha1

// The condition types.
const (
	// ConditionReady is true when the server was read back and agrees with the spec.
	ConditionReady = "Ready"
	// ConditionStalled is present while trying again will not help, and a person has to act.
	ConditionStalled = "Stalled"
	// ConditionReconciling is present while an object that is not ready may become so by itself.
	ConditionReconciling = "Reconciling"
	// ConditionActive says whether a page would reach someone or, on a switch and an alert source,
	// whether the heartbeat arrives.
	ConditionActive = "Active"
	// ConditionBound is true on a binding whose server exists.
	ConditionBound = "Bound"
)

// The reasons of a true Ready condition.
const (
	ReasonApplied   = "Applied"
	ReasonConnected = "Connected"
	ReasonBound     = "Bound"
)

// The reasons of an object that waits for something else.
const (
	ReasonSecretNotFound = "SecretNotFound"
	ReasonServerNotFound = "ServerNotFound"
	ReasonServerNotReady = "ServerNotReady"
	ReasonNotBound       = "NotBound"
	ReasonTeamNotFound   = "TeamNotFound"
	ReasonTeamNotReady   = "TeamNotReady"
	ReasonNotAllowed     = "NotAllowed"
	ReasonMissingUsers   = "MissingUsers"
	ReasonInUse          = "InUse"
	ReasonSuspended      = "Suspended"
	// ReasonDeleting is a deletion that waits for another object to take over, or for a heartbeat to stop.
	ReasonDeleting = "Deleting"
	// ReasonChildNotReady is an alert source whose generated switch has yet to be applied.
	ReasonChildNotReady = "ChildNotReady"
)

// The reasons of an object that is failing, and is tried again with a back-off.
const (
	ReasonUnreachable  = "Unreachable"
	ReasonUnauthorized = "Unauthorized"
	ReasonServerError  = "ServerError"
	ReasonDeleteFailed = "DeleteFailed"
)

// The reasons of a stalled object.
const (
	ReasonInvalidSpec    = "InvalidSpec"
	ReasonRejected       = "Rejected"
	ReasonConflict       = "Conflict"
	ReasonServerMismatch = "ServerMismatch"
	ReasonUnsupported    = "Unsupported"
	// ReasonNotListed is something that exists in Terdut, though Terdut's list leaves it out.
	ReasonNotListed = "NotListed"
)

// The reasons of the Active condition. While it is Unknown, its reason says what is in the way.
const (
	ReasonActive   = "Active"
	ReasonInactive = "Inactive"
)
