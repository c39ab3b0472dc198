package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutSchedule keeps a rotation filled in Terdut, one person for each day in UTC. A team has one.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.remote) || has(self.spec.serverRef) == has(oldSelf.spec.serverRef) && (!has(self.spec.serverRef) || (has(self.spec.serverRef.name) ? self.spec.serverRef.name : 'default') == (has(oldSelf.spec.serverRef.name) ? oldSelf.spec.serverRef.name : 'default'))",fieldPath=".spec.serverRef",message="serverRef is immutable once the object is applied; create a new object instead"
// +kubebuilder:resource:scope=Namespaced,shortName=tdsch,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=="Active")].status`
// +kubebuilder:printcolumn:name="On-Call",type=string,JSONPath=`.status.onCall`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.next`
// +kubebuilder:printcolumn:name="From",type=string,JSONPath=`.status.nextFrom`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Activity",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Active")].message`
type TerdutSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TerdutScheduleSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutScheduleStatus `json:"status,omitzero"`
}

// TerdutScheduleList is a list of TerdutSchedule objects.
//
// +kubebuilder:object:root=true
type TerdutScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutSchedule `json:"items"`
}

// TerdutScheduleSpec is who takes turns, from when, and for how long.
//
// +kubebuilder:validation:XValidation:rule="has(self.teamRef) != has(self.serverRef) || (oldSelf.hasValue() && has(oldSelf.value().teamRef) == has(oldSelf.value().serverRef))",optionalOldSelf=true,message="give either teamRef, such as {name: payments}, or serverRef for the server-wide schedule"
type TerdutScheduleSpec struct {
	// The team of the schedule. It may be changed to another team of the same server.
	// +optional
	TeamRef *TeamReference `json:"teamRef,omitempty"`

	// The server, instead of teamRef, for the server-wide schedule. The namespace needs a binding
	// with neither teamNames nor teamIDs. Immutable once applied.
	// +structType=atomic
	// +optional
	ServerRef *ServerReference `json:"serverRef,omitempty"`

	// The people who take shifts, in turn. Someone may stand here twice.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs someone to be on call, such as [ada, grace]"
	Users []Name `json:"users"`

	// The first day of the first user's shift, in the past or the future.
	StartDate Date `json:"startDate"`

	// The days in a shift.
	// +kubebuilder:default=7
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=366
	// +optional
	ShiftDays int64 `json:"shiftDays,omitempty"`

	// How many days are kept filled, counting today.
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=366
	// +optional
	HorizonDays int64 `json:"horizonDays,omitempty"`

	// Changes to the rotation from a date on, or on some days of the week, which move no other day.
	// Of the layers that cover a day, one with days beats one without, then the later from wins, and
	// then the later in the list. The users above are the lowest layer.
	// +default=[]
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Layers []Layer `json:"layers,omitempty"`

	// Absences. Each day that would be the person's goes to the next in turn who is not away.
	// +default=[]
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Away []Absence `json:"away,omitempty"`

	// Days that go to someone else, whatever a layer, an absence or a swap says. A later one wins.
	// +default=[]
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Overrides []Override `json:"overrides,omitempty"`

	// What becomes of a day that was swapped by hand in Terdut.
	// +kubebuilder:default=Keep
	// +optional
	SwapPolicy SwapPolicy `json:"swapPolicy,omitempty"`

	// Stops all writes to Terdut for this object. It is still compared with the server, and
	// deleting it then leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Whether deleting this object clears the days after today that it wrote.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Layer is a rotation that takes over some of a schedule's days.
//
// +kubebuilder:validation:XValidation:rule="!has(self.to) || self.from.substring(0, 10) <= self.to.substring(0, 10)",message="from must not be after to, as in {from: 2027-01-10, to: 2027-01-12}"
type Layer struct {
	// The first day. Turns are counted from it.
	From Date `json:"from"`

	// The last day, inclusive; by default there is none.
	// +optional
	To Date `json:"to,omitempty"`

	// The days of the week, in UTC, such as [Sat, Sun]; by default all.
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="must name a day, such as [Sat, Sun]; leave it out for every day"
	// +optional
	Days []Weekday `json:"days,omitempty"`

	// The people who take shifts, in turn.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs someone to be on call, such as [ada, grace]"
	Users []Name `json:"users"`

	// Counts only the layer's own days towards a shift, instead of every calendar day. With days from
	// Monday to Friday, a shiftDays of 5 is then a working week, and 1 passes from Friday to Monday.
	// +optional
	CountOwnDays bool `json:"countOwnDays,omitempty"`

	// The days in a shift; by default the schedule's.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=366
	// +optional
	ShiftDays *int64 `json:"shiftDays,omitempty"`
}

// Absence is a run of days on which one person is not to be on call.
//
// +kubebuilder:validation:XValidation:rule="self.from.substring(0, 10) <= self.to.substring(0, 10)",message="from must not be after to, as in {from: 2027-01-10, to: 2027-01-12}"
type Absence struct {
	// Who is away.
	// +kubebuilder:validation:MinLength=1
	Username Name `json:"username"`

	// The first day.
	From Date `json:"from"`

	// The last day, inclusive.
	To Date `json:"to"`
}

// Override gives a run of days to one person.
//
// +kubebuilder:validation:XValidation:rule="self.from.substring(0, 10) <= self.to.substring(0, 10)",message="from must not be after to, as in {from: 2027-01-10, to: 2027-01-12}"
type Override struct {
	// Who takes the days.
	// +kubebuilder:validation:MinLength=1
	Username Name `json:"username"`

	// The first day.
	From Date `json:"from"`

	// The last day, inclusive.
	To Date `json:"to"`
}

// SwapPolicy says what becomes of a day that was changed by hand in Terdut.
// +kubebuilder:validation:Enum=Keep;Revert
type SwapPolicy string

const (
	// SwapKeep leaves the day with the person who took it.
	SwapKeep SwapPolicy = "Keep"
	// SwapRevert gives the day back to the rotation, unless it is today.
	SwapRevert SwapPolicy = "Revert"
)

// TerdutScheduleStatus is what the operator knows of a schedule.
type TerdutScheduleStatus struct {
	ManagedStatus `json:",inline"`

	// Who holds today in Terdut.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	OnCall string `json:"onCall,omitempty"`

	// Why that person may not answer: "is away" or "has left". Absent if the spec gives no such reason.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	OnCallDoubt string `json:"onCallDoubt,omitempty"`

	// The next other person to hold a day.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Next string `json:"next,omitempty"`

	// That person's first day.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	NextFrom string `json:"nextFrom,omitempty"`

	// The last day of the unbroken run of filled days that starts today, or on a later startDate.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	FilledUntil string `json:"filledUntil,omitempty"`

	// The days that were swapped by hand and are left so.
	// +kubebuilder:validation:MaxItems=366
	// +optional
	KeptDays []Shift `json:"keptDays,omitempty"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedSchedule `json:"lastApplied,omitempty"`
}

// Shift is a run of days that one person holds.
type Shift struct {
	// The username as Terdut spells it.
	// +kubebuilder:validation:MaxLength=4096
	Username string `json:"username"`

	// The first day.
	// +kubebuilder:validation:MaxLength=10
	From string `json:"from"`

	// The last day, inclusive.
	// +kubebuilder:validation:MaxLength=10
	To string `json:"to"`
}

// AppliedSchedule is the plan that the operator last applied, by which it tells its own days from swaps.
type AppliedSchedule struct {
	// The people in the layers that still have days to come.
	// +kubebuilder:validation:MaxItems=5100
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	Users []string `json:"users,omitempty"`

	// Who the plan gave each day to.
	// +kubebuilder:validation:MaxItems=400
	// +optional
	Shifts []Shift `json:"shifts,omitempty"`

	// The days of shifts that the operator did not write, as when someone had filled them in by hand.
	// It never clears those.
	// +kubebuilder:validation:MaxItems=400
	// +optional
	Unwritten []Shift `json:"unwritten,omitempty"`

	// Days that were being written, and have not been read back.
	// +kubebuilder:validation:MaxItems=4000
	// +optional
	Pending []Shift `json:"pending,omitempty"`

	// Today's date, while a substitute holds the day. It goes back as soon as its own person can take it.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	ProvisionalDay string `json:"provisionalDay,omitempty"`

	// A digest of the spec's users, startDate and shiftDays, by which an edit of them is noticed.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	RotationDigest string `json:"rotationDigest,omitempty"`

	// The spec's shiftDays.
	// +optional
	ShiftDays int64 `json:"shiftDays,omitempty"`
}
