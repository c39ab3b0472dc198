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

	// Where in Terdut this object was applied. Deletion acts on it.
	// +optional
	Remote *Remote `json:"remote,omitempty"`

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
