package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutDeadmanSwitch opens an incident in Terdut when a heartbeat alert stops arriving.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,shortName=tddms,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=="Active")].status`
// +kubebuilder:printcolumn:name="Team",type=string,JSONPath=`.spec.teamRef.name`
// +kubebuilder:printcolumn:name="ID",type=integer,JSONPath=`.status.switchID`
// +kubebuilder:printcolumn:name="Timeout",type=string,JSONPath=`.spec.timeout`
// +kubebuilder:printcolumn:name="Paused-Until",type=string,JSONPath=`.status.lastApplied.pause.until`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Activity",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Active")].message`
type TerdutDeadmanSwitch struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TerdutDeadmanSwitchSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutDeadmanSwitchStatus `json:"status,omitzero"`
}

// TerdutDeadmanSwitchList is a list of TerdutDeadmanSwitch objects.
//
// +kubebuilder:object:root=true
type TerdutDeadmanSwitchList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutDeadmanSwitch `json:"items"`
}

// TerdutDeadmanSwitchSpec is the heartbeat to watch for, and how long it may be silent.
//
// +kubebuilder:validation:XValidation:rule="!has(self.pauseFrom) || has(self.pauseUntil) && timestamp(self.pauseFrom) < timestamp(self.pauseUntil) && timestamp(self.pauseUntil) - timestamp(self.pauseFrom) <= duration('720h')",message="pauseFrom needs a pauseUntil that is after it, by at most 30 days"
type TerdutDeadmanSwitchSpec struct {
	// The team that gets the incident. It may be changed to another team of the same server.
	TeamRef TeamReference `json:"teamRef"`

	// The switch's name in Terdut; by default <namespace>/<metadata.name>, after <clusterName>/ if the
	// server has one. If the team already has a switch of this name, that switch is adopted.
	// +optional
	Name Name `json:"name,omitempty"`

	// The labels of the heartbeat alert, such as alertname=Watchdog,cluster=prod-eu.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('[^[:space:]]')",message="must not be blank; give labels such as alertname=Watchdog,cluster=prod-eu"
	Matcher string `json:"matcher"`

	// How long the heartbeat may be silent before an incident opens, such as 15m.
	Timeout Duration `json:"timeout"`

	// The severity of the incident, such as critical, error, warning or info. It is sent in lower case.
	// +kubebuilder:default=critical
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == '' || self.matches('[^[:space:]]')",message="must not be blank; give a severity such as critical"
	// +optional
	Severity string `json:"severity,omitempty"`

	// When the pause starts, such as 2027-03-01T01:45:00Z; by default at once. The operator has to be
	// running to start the pause. If the outage takes the operator down too, give a time 15 minutes before
	// it.
	// +optional
	PauseFrom Timestamp `json:"pauseFrom,omitempty"`

	// When the pause for a planned outage ends, at most 30 days after its start. During the pause, the
	// timeout in Terdut is longer by the length of the pause. So the switch still fires if the cluster
	// never comes back.
	// +optional
	PauseUntil Timestamp `json:"pauseUntil,omitempty"`

	// Stops all writes to Terdut for this object. The Ready condition still says what would change.
	// Deleting a suspended object leaves Terdut as it is. A suspended switch still fires: to silence it,
	// set pauseUntil.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does in Terdut. Delete deletes the switch. Orphan leaves it, and it fires
	// if its heartbeat stops.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// TerdutDeadmanSwitchStatus is what the operator knows of a switch.
type TerdutDeadmanSwitchStatus struct {
	ManagedStatus `json:",inline"`

	// The switch's id in Terdut.
	// +optional
	SwitchID int64 `json:"switchID,omitempty"`

	// True if several different alerts matched the switch when a heartbeat last arrived. One sender that
	// lives can then hide another that has died.
	// +optional
	SeveralSenders bool `json:"severalSenders,omitempty"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedSwitch `json:"lastApplied,omitempty"`
}

// AppliedSwitch is what the operator last applied to a switch.
type AppliedSwitch struct {
	// The matcher that was sent.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Matcher string `json:"matcher,omitempty"`

	// The server's spelling of that matcher, where it differs.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	StoredMatcher string `json:"storedMatcher,omitempty"`

	// The timeout that was sent, with any pause.
	// +optional
	TimeoutSeconds int64 `json:"timeoutSeconds,omitempty"`

	// The severity that was sent.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Severity string `json:"severity,omitempty"`

	// The pause in force.
	// +optional
	Pause AppliedPause `json:"pause,omitzero"`
}

// AppliedPause records how much a pause adds to the timeout, so that the timeout is written only once.
type AppliedPause struct {
	// The pauseUntil of this pause.
	// +kubebuilder:validation:MaxLength=64
	Until string `json:"until"`

	// The seconds that the pause adds to the timeout.
	Seconds int64 `json:"seconds"`
}
