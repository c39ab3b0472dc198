package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutServerBinding lets the TerdutTeams of its namespace use a server. If it is removed, the
// operator stops managing those teams, and deletes nothing.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.conditions) || !oldSelf.status.conditions.exists(c, c.type == 'Bound' && c.status == 'True') || self.spec.serverRef == oldSelf.spec.serverRef",fieldPath=".spec.serverRef",message="serverRef is immutable once the binding is bound; create a new object instead"
// +kubebuilder:resource:scope=Namespaced,shortName=tdsb,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Server",type=string,JSONPath=`.spec.serverRef.name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type TerdutServerBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:default={}
	// +optional
	Spec TerdutServerBindingSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status Status `json:"status,omitzero"`
}

// TerdutServerBindingList is a list of TerdutServerBinding objects.
//
// +kubebuilder:object:root=true
type TerdutServerBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutServerBinding `json:"items"`
}

// TerdutServerBindingSpec names a server, and the teams on it that the namespace may use. With neither
// teamNames nor teamIDs, the namespace may use any team, and the server-wide schedule.
type TerdutServerBindingSpec struct {
	// The server that the namespace may use. Immutable once that server has been found.
	// +kubebuilder:default={name:default}
	// +optional
	ServerRef ServerReference `json:"serverRef,omitzero"`

	// The team names that a TerdutTeam in this namespace may have. `*` stands for any text, as in pay-*.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="must name a team, such as [payments]; leave it out to allow any team"
	// +optional
	TeamNames []Name `json:"teamNames,omitzero"`

	// The ids that a TerdutTeam in this namespace may give as its teamID.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="must hold an id, such as [7]; leave it out to allow any team"
	// +optional
	TeamIDs []int64 `json:"teamIDs,omitzero"`
}
