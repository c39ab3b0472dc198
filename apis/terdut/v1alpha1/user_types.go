package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutUser is a person in Terdut, and the ntfy topic on which they are paged.
//
// +genclient
// +genclient:nonNamespaced
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.remote) || self.spec.serverRef == oldSelf.spec.serverRef",fieldPath=".spec.serverRef",message="serverRef is immutable once the object is applied; create a new object instead"
// +kubebuilder:resource:scope=Cluster,shortName=tdu,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="ID",type=integer,JSONPath=`.status.userID`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type TerdutUser struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:default={}
	// +optional
	Spec TerdutUserSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutUserStatus `json:"status,omitzero"`
}

// TerdutUserList is a list of TerdutUser objects.
//
// +kubebuilder:object:root=true
type TerdutUserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutUser `json:"items"`
}

// TerdutUserSpec is a person's name and where their pages go.
//
// +kubebuilder:validation:XValidation:rule="has(self.username) == has(oldSelf.username) && (!has(self.username) || self.username == oldSelf.username)",fieldPath=".username",message="username is immutable, and can be neither added nor removed; create a new object instead"
// +kubebuilder:validation:XValidation:rule="!(has(self.ntfyTopic) && has(self.ntfyTopicSecretRef)) || (oldSelf.hasValue() && has(oldSelf.value().ntfyTopic) && has(oldSelf.value().ntfyTopicSecretRef))",optionalOldSelf=true,message="give either ntfyTopic or ntfyTopicSecretRef, not both"
type TerdutUserSpec struct {
	// The server of the user. Immutable once applied.
	// +kubebuilder:default={name:default}
	// +optional
	ServerRef ServerReference `json:"serverRef,omitzero"`

	// The username in Terdut; by default metadata.name. If Terdut has a user of this name, that user is
	// adopted. Immutable.
	// +optional
	Username Name `json:"username,omitempty"`

	// The e-mail address. It is needed to create the user, and ignored afterwards, since Terdut cannot
	// change it.
	// +kubebuilder:validation:MaxLength=320
	// +kubebuilder:validation:XValidation:rule="self.matches('.@.')",message="must be an e-mail address, such as ada@example.com"
	// +optional
	Email string `json:"email,omitempty"`

	// The ntfy topic on which the user is paged. Leave it out to let the user set their own. "" clears the
	// topic. Whoever knows a topic can read its pages, so prefer ntfyTopicSecretRef.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^[-_A-Za-z0-9]{0,64}$')",message="must be a topic that ntfy accepts: up to 64 of A-Z, a-z, 0-9, - and _, and not a URL"
	// +optional
	NtfyTopic *string `json:"ntfyTopic,omitempty"`

	// A Secret in the operator's namespace that holds the topic, instead of ntfyTopic.
	// +optional
	NtfyTopicSecretRef *SecretKeyReference `json:"ntfyTopicSecretRef,omitempty"`

	// Stops all writes to Terdut for this object. The Ready condition still says what would change.
	// Deleting a suspended object leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does in Terdut. Orphan leaves the user. Delete deletes the user, which
	// revokes their API keys. While a team, a schedule or a rule names the user, Delete waits with the
	// reason InUse, and the user is still paged.
	// +kubebuilder:default=Orphan
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// TerdutUserStatus is what the operator knows of a user.
type TerdutUserStatus struct {
	ManagedStatus `json:",inline"`

	// The user's id in Terdut.
	// +optional
	UserID int64 `json:"userID,omitempty"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedUser `json:"lastApplied,omitempty"`
}

// AppliedUser says where the last applied topic came from. The topic itself is never kept.
type AppliedUser struct {
	// The metadata.generation of this object.
	Generation int64 `json:"generation"`

	// The resourceVersion of the topic's Secret, if it has one.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	SecretVersion string `json:"secretVersion,omitempty"`
}
