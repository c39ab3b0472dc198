package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Status is the part of the status that every kind has.
type Status struct {
	// The metadata.generation that the conditions describe; -1 until the operator has seen the object.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`

	// Ready is true when the server was read back and agrees. Otherwise its message says what to do.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ManagedStatus is the part of the status that every kind that writes to Terdut has.
type ManagedStatus struct {
	Status `json:",inline"`

	// Where in Terdut this object is applied. It is stored before the first write, and deletion acts on it.
	// +optional
	Remote *Remote `json:"remote,omitempty"`

	// What is left in a team that teamRef led to before, or was taken over from a deleted object. It
	// goes, as deletionPolicy says, once this object is in place.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Previous []Record `json:"previous,omitempty"`

	// A write that did not hold, and is not repeated for a while.
	// +optional
	Mismatch *Mismatch `json:"mismatch,omitempty"`

	// What Terdut made for this object and then left out of its list. Nothing is created again while
	// remote is among these, and deleting the object deletes them all.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Unlisted []Identity `json:"unlisted,omitempty"`

	// How many others of the same name Terdut has. They are left alone.
	// +optional
	Duplicates int64 `json:"duplicates,omitempty"`

	// Users of the spec who were found once and have since been removed from Terdut. Nobody whose
	// name differs only in letter case takes their place.
	// +kubebuilder:validation:MaxItems=10000
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	GoneUsers []string `json:"goneUsers,omitempty"`
}

// Remote is the place and the identity of something in Terdut.
type Remote struct {
	// The name of the TerdutServer.
	// +kubebuilder:validation:MaxLength=253
	Server string `json:"server"`

	// The controller name of that server.
	// +kubebuilder:validation:MaxLength=253
	ControllerName string `json:"controllerName"`

	// The team that holds it. Absent for a team, a user and the server-wide schedule.
	// +optional
	Team Identity `json:"team,omitzero"`

	Identity `json:",inline"`

	// When the operator made it; absent if it was adopted.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	MadeAt string `json:"madeAt,omitempty"`

	// True if an edit of teamRef led the object to a resource that it has not had to change. The edit
	// may have been a mistake, so another edit of teamRef leaves that resource as it is.
	// +optional
	Found bool `json:"found,omitempty"`

	// True until Terdut shows that a write has landed, or agrees with the spec. Until then this is
	// only an intent, and deleting the object leaves what was there before.
	// +optional
	Unconfirmed bool `json:"unconfirmed,omitempty"`

	// While unconfirmed, a digest of what was sent in a write whose outcome is unknown.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Pending string `json:"pending,omitempty"`
}

// Record is all that a deletion needs to know of what an object made in one place.
type Record struct {
	Remote `json:",inline"`

	// Further resources that were made there, such as integrations that have been replaced.
	// +kubebuilder:validation:MaxItems=1010
	// +optional
	Others []Identity `json:"others,omitempty"`

	// The days that a schedule filled there.
	// +kubebuilder:validation:MaxItems=4400
	// +optional
	Days []Shift `json:"days,omitempty"`

	// True for a key that a deleted alert source handed over. It goes whatever this object's deletionPolicy is.
	// +optional
	Inherited bool `json:"inherited,omitempty"`

	// When the deletion is due; absent until it has been decided.
	// +optional
	DeleteAt metav1.Time `json:"deleteAt,omitzero"`
}

// Mismatch is a write that Terdut accepted and then did not show.
type Mismatch struct {
	// A digest of the write, and of the generation that asked for it.
	// +kubebuilder:validation:MaxLength=64
	Digest string `json:"digest"`

	// When it is tried again.
	RetryAt metav1.Time `json:"retryAt"`
}

// Identity tells one thing in Terdut from another that was given the same id after a database reset.
type Identity struct {
	// Terdut's id. Absent for a ladder and a schedule, and while a create is unconfirmed.
	// +optional
	ID int64 `json:"id,omitempty"`

	// The name under which it was adopted or last written.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Name string `json:"name,omitempty"`

	// Terdut's creation time, where the server gives one.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	CreatedAt string `json:"createdAt,omitempty"`
}
