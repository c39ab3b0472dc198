package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutEscalationRule is a team's escalation ladder, which says who is paged next while nobody
// answers. A team can have only one rule.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,shortName=tder,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=="Active")].status`
// +kubebuilder:printcolumn:name="Team",type=string,JSONPath=`.spec.teamRef.name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Activity",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Active")].message`
type TerdutEscalationRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TerdutEscalationRuleSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutEscalationRuleStatus `json:"status,omitzero"`
}

// TerdutEscalationRuleList is a list of TerdutEscalationRule objects.
//
// +kubebuilder:object:root=true
type TerdutEscalationRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutEscalationRule `json:"items"`
}

// TerdutEscalationRuleSpec is the levels of a ladder, and what happens at its end.
type TerdutEscalationRuleSpec struct {
	// The team of the ladder. It may be changed to another team of the same server.
	TeamRef TeamReference `json:"teamRef"`

	// The levels, from first to last.
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs a level, such as {timeout: 5m, targets: [{type: OnCall}]}"
	Levels []Level `json:"levels"`

	// How many times the ladder starts again from its first level, if nobody has answered.
	// +kubebuilder:default=0
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	RepeatCount int64 `json:"repeatCount,omitempty"`

	// A shared ntfy topic for when nobody else can be paged.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^[-_A-Za-z0-9]{0,64}$')",message="must be a topic that ntfy accepts: up to 64 of A-Z, a-z, 0-9, - and _, and not a URL"
	// +optional
	FallbackTopic string `json:"fallbackTopic,omitempty"`

	// Stops all writes to Terdut for this object. The Ready condition still says what would change.
	// Deleting a suspended object leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does in Terdut. Delete empties the ladder, so that only the person on call
	// is paged. Orphan leaves the ladder as it is.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Level is one rung of a ladder.
type Level struct {
	// How long to wait for an answer before the next level, such as 5m.
	Timeout Duration `json:"timeout"`

	// Who is paged, all at once. A user who is in the away list of the team's schedule is left out on
	// those days. If that leaves nobody, the level pages NextOnCall instead.
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="needs a target, such as {type: OnCall} or {type: User, username: ada}"
	Targets []Target `json:"targets"`
}

// Target is someone to page.
//
// +kubebuilder:validation:XValidation:rule="has(self.username) == (self.type == 'User')",message="must be {type: OnCall}, {type: NextOnCall}, or {type: User, username: ada}"
type Target struct {
	// OnCall is whoever is on call today in the team's schedule. NextOnCall is the next other person in
	// that schedule who is not away today. If there is no such person, it is the same as OnCall. User is
	// the person in username.
	Type TargetType `json:"type"`

	// The user to page, when type is User.
	// +kubebuilder:validation:MinLength=1
	// +optional
	Username Name `json:"username,omitempty"`
}

// TargetType says how a target is chosen.
// +kubebuilder:validation:Enum=OnCall;NextOnCall;User
type TargetType string

// The types of target.
const (
	TargetOnCall     TargetType = "OnCall"
	TargetNextOnCall TargetType = "NextOnCall"
	TargetUser       TargetType = "User"
)

// TerdutEscalationRuleStatus is what the operator knows of a ladder.
type TerdutEscalationRuleStatus struct {
	ManagedStatus `json:",inline"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedEscalation `json:"lastApplied,omitempty"`
}

// AppliedEscalation is what the operator last applied to a ladder.
type AppliedEscalation struct {
	// A digest of the ladder as Terdut held it.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Digest string `json:"digest,omitempty"`

	// Where earlier releases kept what is now in status.remote.pending.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Pending string `json:"pending,omitempty"`

	// The users whom the ladder names, including any who are away.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	Usernames []string `json:"usernames,omitempty"`

	// The levels that have a NextOnCall target. They follow the schedule even while the spec cannot be applied.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	NextOnCall []NextOnCallLevel `json:"nextOnCall,omitempty"`

	// The levels without a NextOnCall target that have left out someone who is away. That person is put
	// back on their return, even while the spec cannot be applied.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Shortened []ShortenedLevel `json:"shortened,omitempty"`
}

// ShortenedLevel is a level of the ladder in Terdut that lacks someone who is away.
type ShortenedLevel struct {
	// The level's place in the ladder, counted from 0.
	Index int64 `json:"index"`

	// The user ids of its targets when nobody is away, with 0 for whoever is on call.
	// +kubebuilder:validation:MaxItems=50
	Targets []int64 `json:"targets"`
}

// NextOnCallLevel is a level of the ladder in Terdut that has a NextOnCall target.
type NextOnCallLevel struct {
	// The level's place in the ladder, counted from 0.
	Index int64 `json:"index"`

	// The user ids of its other targets, with 0 for whoever is on call.
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Others []int64 `json:"others,omitempty"`
}
