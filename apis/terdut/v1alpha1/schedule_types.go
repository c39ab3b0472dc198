package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutSchedule keeps a rotation filled in Terdut. One person is on call each day, and days change at
// midnight UTC. A team can have only one schedule.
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

	// For the server-wide schedule, give this instead of teamRef. The namespace needs a
	// TerdutServerBinding that has neither teamNames nor teamIDs. Immutable once applied.
	// +structType=atomic
	// +optional
	ServerRef *ServerReference `json:"serverRef,omitempty"`

	// The usernames of the people who take shifts, in turn. A name may be listed twice. Editing this list
	// moves the shifts from tomorrow on. To change the rotation from a chosen date, add a layer instead.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs someone to be on call, such as [ada, grace]"
	Users []Name `json:"users"`

	// The first day of the first user's shift, in UTC, such as "2027-01-04". It may be in the past or the
	// future. With shifts of 7 days, every hand-over is on this day of the week.
	StartDate Date `json:"startDate"`

	// How many days each shift lasts.
	// +kubebuilder:default=7
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=366
	// +optional
	ShiftDays int64 `json:"shiftDays,omitempty"`

	// How many days are kept filled in Terdut, counting today. If the operator stops, someone is on call
	// for this long.
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=366
	// +optional
	HorizonDays int64 `json:"horizonDays,omitempty"`

	// Rotations that take over from a date on, or on some days of the week. They move no other day. If
	// several layers cover a day, a layer with days wins over one without. Next, the later from wins, and
	// then the later place in this list. A day that no layer covers goes to spec.users.
	// +default=[]
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Layers []Layer `json:"layers,omitempty"`

	// Holidays and other absences. Each of the person's days, today included, goes to the next in turn who
	// is not away. No other day moves. The team's escalation ladder leaves the person out too.
	// +default=[]
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Away []Absence `json:"away,omitempty"`

	// Days that go to a named person, whatever the layers, the absences and any swap in Terdut say. If two
	// overrides cover a day, the later in this list wins.
	// +default=[]
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Overrides []Override `json:"overrides,omitempty"`

	// What becomes of a day that was swapped by hand in Terdut. Keep leaves the swap. Revert gives the day
	// back to the rotation, unless the day is today.
	// +kubebuilder:default=Keep
	// +optional
	SwapPolicy SwapPolicy `json:"swapPolicy,omitempty"`

	// Stops all writes to Terdut for this object, so the filled days run out. The Ready condition still
	// says what would change. Deleting a suspended object leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does in Terdut. Delete clears the days after today that the operator
	// wrote. Orphan leaves all days, and they run out at the horizon.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Layer is a rotation that takes over some of a schedule's days.
//
// +kubebuilder:validation:XValidation:rule="!has(self.to) || self.from.substring(0, 10) <= self.to.substring(0, 10)",message="from must not be after to, as in {from: 2027-01-10, to: 2027-01-12}"
type Layer struct {
	// The first day, in UTC. The first of the layer's users starts a shift on it, so choose a day of
	// hand-over.
	From Date `json:"from"`

	// The last day, inclusive. By default the layer has no end.
	// +optional
	To Date `json:"to,omitempty"`

	// The days of the week that the layer covers, in UTC, such as [Sat, Sun]; by default all.
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="must name a day, such as [Sat, Sun]; leave it out for every day"
	// +optional
	Days []Weekday `json:"days,omitempty"`

	// The people who take shifts, in turn.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs someone to be on call, such as [ada, grace]"
	Users []Name `json:"users"`

	// Counts only the layer's own days towards a shift, instead of every calendar day. For example, take a
	// layer with the days Mon to Fri. With this set, a shiftDays of 5 is one working week, and with a
	// shiftDays of 1, Monday goes to the person after Friday's.
	// +optional
	CountOwnDays bool `json:"countOwnDays,omitempty"`

	// How many days each shift lasts; by default the schedule's shiftDays.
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

	// Who is on call today in Terdut.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	OnCall string `json:"onCall,omitempty"`

	// Set if the person on call today is away or has left. The value is "is away" or "has left".
	// +kubebuilder:validation:MaxLength=64
	// +optional
	OnCallDoubt string `json:"onCallDoubt,omitempty"`

	// Who is on call next, after today's person.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Next string `json:"next,omitempty"`

	// The first day of the person in next.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	NextFrom string `json:"nextFrom,omitempty"`

	// The last day before the first gap, counting from today. If startDate is still to come, it counts
	// from then.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	FilledUntil string `json:"filledUntil,omitempty"`

	// The days that were swapped by hand in Terdut, and that the operator keeps.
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

// AppliedSchedule is the plan that the operator last applied. A day in Terdut that differs from it is
// a swap.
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

	// The days in shifts that the operator did not write, for example because someone had filled them in
	// by hand. The operator never clears these days.
	// +kubebuilder:validation:MaxItems=400
	// +optional
	Unwritten []Shift `json:"unwritten,omitempty"`

	// Days that were being written, and have not been read back.
	// +kubebuilder:validation:MaxItems=4000
	// +optional
	Pending []Shift `json:"pending,omitempty"`

	// Today's date, if a substitute is on call today. The day goes back to the person whose turn it is as
	// soon as they can take it.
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
