package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutTeam is a team in Terdut. The operator adopts the team of that name, or creates it. With
// teamID, the object only refers to a team, and does not manage it.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.remote) || self.spec.serverRef == oldSelf.spec.serverRef",fieldPath=".spec.serverRef",message="serverRef is immutable once the object is applied; create a new object instead"
// +kubebuilder:resource:scope=Namespaced,shortName=tdt,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=="Active")].status`
// +kubebuilder:printcolumn:name="On-Call",type=string,JSONPath=`.status.onCall`
// +kubebuilder:printcolumn:name="Switches",type=string,JSONPath=`.status.switches`
// +kubebuilder:printcolumn:name="ID",type=integer,JSONPath=`.status.teamID`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Activity",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Active")].message`
type TerdutTeam struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:default={}
	// +optional
	Spec TerdutTeamSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutTeamStatus `json:"status,omitzero"`
}

// TerdutTeamList is a list of TerdutTeam objects.
//
// +kubebuilder:object:root=true
type TerdutTeamList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutTeam `json:"items"`
}

// TerdutTeamSpec is a team's name and members, and who may refer to it.
//
// +kubebuilder:validation:XValidation:rule="has(self.teamID) == has(oldSelf.teamID) && (!has(self.teamID) || self.teamID == oldSelf.teamID)",fieldPath=".teamID",message="teamID is immutable, and can be neither added nor removed; create a new object instead"
// +kubebuilder:validation:XValidation:rule="!has(self.teamID) || !(has(self.name) || has(self.members)) || (oldSelf.hasValue() && (has(oldSelf.value().name) || has(oldSelf.value().members)) && has(oldSelf.value().teamID))",optionalOldSelf=true,message="teamID only refers to a team: give either teamID, or name and members"
type TerdutTeamSpec struct {
	// The server of the team. The namespace needs a TerdutServerBinding for it. Immutable once applied.
	// +kubebuilder:default={name:default}
	// +optional
	ServerRef ServerReference `json:"serverRef,omitzero"`

	// The team's name in Terdut; by default metadata.name. Changing it renames the team.
	// +optional
	Name Name `json:"name,omitempty"`

	// The id of an existing team, to give instead of name and members. The operator never changes or
	// deletes that team. Immutable.
	// +kubebuilder:validation:Minimum=1
	// +optional
	TeamID int64 `json:"teamID,omitempty"`

	// The people in the team. Someone who is taken off this list is removed from the team. Members who
	// were added by hand, and never listed, are left alone.
	// +listType=map
	// +listMapKey=username
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Members []Member `json:"members,omitempty"`

	// Other namespaces whose objects may name this team in their teamRef. `*` stands for any text, as in
	// pay-*.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^[-a-z0-9*]+$')",message="must be a namespace or a pattern, such as payments or pay-*"
	// +optional
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`

	// Stops all writes to Terdut for this object. The Ready condition still says what would change.
	// Deleting a suspended object leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does in Terdut. Orphan leaves the team, and does not wait for the objects
	// that use it. Delete deletes the team and all that it holds. While other objects are in the team,
	// Delete waits with the reason InUse, and the team goes on working.
	// +kubebuilder:default=Orphan
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Member is a user's place in a team.
type Member struct {
	// A username in Terdut. The user may have been made by a TerdutUser, or by hand.
	// +kubebuilder:validation:MinLength=1
	Username Name `json:"username"`

	// The user's role in the team.
	// +kubebuilder:default=Member
	// +optional
	Role Role `json:"role,omitempty"`
}

// Role is what a member may do in a team.
// +kubebuilder:validation:Enum=Owner;Member
type Role string

// The roles.
const (
	RoleOwner  Role = "Owner"
	RoleMember Role = "Member"
)

// TerdutTeamStatus is what the operator knows of a team.
type TerdutTeamStatus struct {
	ManagedStatus `json:",inline"`

	// The team's id in Terdut. It is absent if no team has spec.teamID, or if that id now belongs to
	// another team.
	// +optional
	TeamID int64 `json:"teamID,omitempty"`

	// Who is on call today in the team's schedule in Terdut.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	OnCall string `json:"onCall,omitempty"`

	// Counts the TerdutDeadmanSwitches that name this object in their teamRef. "2/3, 1 paused" means that
	// there are three, that two get their heartbeat, and that one is paused.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Switches string `json:"switches,omitempty"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedTeam `json:"lastApplied,omitempty"`
}

// AppliedTeam is what the operator last applied to a team.
type AppliedTeam struct {
	// The members whom this object has listed. The operator removes no others.
	// +kubebuilder:validation:MaxItems=2000
	// +optional
	Members []AppliedMember `json:"members,omitempty"`
}

// AppliedMember is a member that a TerdutTeam has listed.
type AppliedMember struct {
	// The username as Terdut spells it.
	// +kubebuilder:validation:MaxLength=4096
	Username string `json:"username"`

	// The role that was read back; absent until then.
	// +optional
	Role Role `json:"role,omitempty"`
}
