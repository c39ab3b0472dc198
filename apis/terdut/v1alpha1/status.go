package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Status is the part of the status that every kind has.
type Status struct {
	// The metadata.generation that the conditions describe. It is -1 until the operator has seen the
	// object.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`

	// Ready is true when Terdut was read back and agrees with the spec. Otherwise its message says what to
	// do, and either Reconciling is true (the object may become Ready by itself) or Stalled is (a person
	// has to act). Active, on the kinds that have it, says whether a page or a heartbeat would get
	// through.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ManagedStatus is the part of the status that every kind that writes to Terdut has.
type ManagedStatus struct {
	Status `json:",inline"`

	// Where this object's resource is in Terdut. The operator stores this record before its first write.
	// Deleting the object deletes only what is recorded here and in previous.
	// +optional
	Remote *Remote `json:"remote,omitempty"`

	// Resources that this object is replacing: those in the team that teamRef named before, and those that
	// a deleted object passed on. Once the new resource is in place, deletionPolicy decides whether they
	// are deleted.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Previous []Record `json:"previous,omitempty"`

	// A write that Terdut accepted and then did not show. The operator waits before it tries again.
	// +optional
	Mismatch *Mismatch `json:"mismatch,omitempty"`

	// Resources that Terdut created for this object and then left out of its list. While the resource in
	// remote is one of them, no other is created. Deleting the object deletes them all.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Unlisted []Identity `json:"unlisted,omitempty"`

	// How many other resources in Terdut have the same name. The operator leaves them alone.
	// +optional
	Duplicates int64 `json:"duplicates,omitempty"`

	// Users whom the spec names, and who have been deleted from Terdut since. They are remembered so that
	// a user Ada never takes the place of a deleted ada.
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

	// The team that the resource is in. Absent for a team, a user and the server-wide schedule.
	// +optional
	Team Identity `json:"team,omitzero"`

	Identity `json:",inline"`

	// When the operator created the resource. Absent if the resource was adopted.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	MadeAt string `json:"madeAt,omitempty"`

	// True if teamRef was edited, and the new team already had a resource that agrees with the spec. The
	// edit may have been a mistake, so another edit of teamRef does not delete that resource.
	// +optional
	Found bool `json:"found,omitempty"`

	// True until Terdut shows that a write has landed, or already agrees with the spec. While this is
	// true, deleting the object does not delete a resource that was there before.
	// +optional
	Unconfirmed bool `json:"unconfirmed,omitempty"`

	// A digest of a write whose reply has not come. If Terdut shows what was sent, the record is
	// confirmed.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Pending string `json:"pending,omitempty"`
}

// Record is all that a deletion needs to know of what an object made in one place.
type Record struct {
	Remote `json:",inline"`

	// Further resources that the object created in that team, such as integrations that have been
	// replaced.
	// +kubebuilder:validation:MaxItems=1010
	// +optional
	Others []Identity `json:"others,omitempty"`

	// The days that a schedule wrote in that team.
	// +kubebuilder:validation:MaxItems=4400
	// +optional
	Days []Shift `json:"days,omitempty"`

	// True for an integration that a deleted alert source passed on. The integration is deleted once this
	// source works, whatever this source's deletionPolicy is.
	// +optional
	Inherited bool `json:"inherited,omitempty"`

	// When the resource is to be deleted. Absent until its replacement is in place.
	// +optional
	DeleteAt metav1.Time `json:"deleteAt,omitzero"`
}

// Mismatch is a write that Terdut accepted and then did not show.
type Mismatch struct {
	// A digest of the write, and of the generation that asked for it.
	// +kubebuilder:validation:MaxLength=64
	Digest string `json:"digest"`

	// When the write is tried again.
	RetryAt metav1.Time `json:"retryAt"`
}

// Identity tells one resource in Terdut from another that was given the same id after a database
// reset.
type Identity struct {
	// Terdut's id. Absent for a ladder and a schedule, and while a create is unconfirmed.
	// +optional
	ID int64 `json:"id,omitempty"`

	// The name under which the resource was adopted or last written.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Name string `json:"name,omitempty"`

	// Terdut's creation time, where the server gives one.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	CreatedAt string `json:"createdAt,omitempty"`
}
