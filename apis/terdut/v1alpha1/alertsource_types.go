package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutAlertSource connects an Alertmanager to a team. It creates a webhook in Terdut, and keeps the
// URL in a Secret. It can also generate the route to that webhook, a heartbeat alert, and a switch
// that watches the heartbeat.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,shortName=tdas,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.conditions[?(@.type=="Active")].status`
// +kubebuilder:printcolumn:name="Team",type=string,JSONPath=`.spec.teamRef.name`
// +kubebuilder:printcolumn:name="Secret",type=string,JSONPath=`.status.secretName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Activity",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Active")].message`
type TerdutAlertSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TerdutAlertSourceSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TerdutAlertSourceStatus `json:"status,omitzero"`
}

// TerdutAlertSourceList is a list of TerdutAlertSource objects.
//
// +kubebuilder:object:root=true
type TerdutAlertSourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutAlertSource `json:"items"`
}

// TerdutAlertSourceSpec is where the webhook URL goes, and what is generated around it.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.secretName) && has(self.existingURLSecretRef)) || (oldSelf.hasValue() && has(oldSelf.value().secretName) && has(oldSelf.value().existingURLSecretRef))",optionalOldSelf=true,message="give either secretName or existingURLSecretRef, not both"
type TerdutAlertSourceSpec struct {
	// The team that gets the alerts. It may be changed to another team of the same server.
	TeamRef TeamReference `json:"teamRef"`

	// The name of the Secret to create; by default <metadata.name>-webhook. The Secret has the webhook URL
	// under the key `url`.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="must be a valid name for a Secret, such as prometheus-webhook"
	// +optional
	SecretName string `json:"secretName,omitempty"`

	// To use a webhook that exists already, give this instead of secretName. It names a Secret in this
	// namespace that holds the URL. The Secret may be another alert source's.
	// +optional
	ExistingURLSecretRef *SecretKeyReference `json:"existingURLSecretRef,omitempty"`

	// Labels for the generated objects, so that Prometheus and Alertmanager select them, such as
	// release: monitoring.
	// +mapType=atomic
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('terdut.ryuvia.com/'))",message="the prefix terdut.ryuvia.com/ is the operator's own; use labels such as release: monitoring"
	// +optional
	ChildLabels map[string]LabelValue `json:"childLabels,omitempty"`

	// Generates an AlertmanagerConfig that sends alerts to the team. With `route: {}` it sends every alert
	// that Alertmanager lets it see, except heartbeats and kube-prometheus's InfoInhibitor.
	// +structType=atomic
	// +optional
	Route *Route `json:"route,omitempty"`

	// Opens an incident when alerts stop getting through. It generates a PrometheusRule whose alert fires
	// while all is well, an AlertmanagerConfig that sends this alert, and a TerdutDeadmanSwitch that
	// watches for it. `heartbeat: {}` takes the defaults.
	// +structType=atomic
	// +optional
	Heartbeat *Heartbeat `json:"heartbeat,omitempty"`

	// Stops all writes to Terdut for this object and its generated switch. The Ready condition still says
	// what would change. Deleting a suspended object leaves Terdut as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// What deleting this object does. Delete deletes the webhook in Terdut and the generated objects.
	// While another source reads this one's Secret, the deletion waits with the reason InUse, and the
	// source goes on working. Orphan leaves everything, so alerts keep flowing.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// LabelValue is the value of a Kubernetes label.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:XValidation:rule="self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')",message="must be a valid label value, such as monitoring"
type LabelValue string

// Route chooses the alerts that go to the team, and how they are grouped into incidents.
type Route struct {
	// Conditions on an alert's labels. An alert is sent only if it meets all of them.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Matchers []RouteMatcher `json:"matchers,omitempty"`

	// The labels to group alerts by; by default [alertname, namespace]. Terdut opens one incident for each
	// group, and an alert that joins an open incident pages nobody. ["..."] gives each alert its own
	// incident. [] inherits the grouping of Alertmanager's top route.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="self == '...' || self.matches('^[a-zA-Z_][a-zA-Z0-9_]*$')",message="must be a label name of letters, digits and underscores, such as alertname"
	// +kubebuilder:validation:XValidation:rule="size(self) < 2 || !('...' in self)",message="... stands for all labels, and must be the only entry"
	// +optional
	GroupBy []string `json:"groupBy,omitzero"`

	// How long a new group waits for more alerts before it is sent; by default as in Alertmanager's top route.
	// +optional
	GroupWait Delay `json:"groupWait,omitempty"`

	// How often a group is checked for changes to send; by default as in Alertmanager's top route.
	// +optional
	GroupInterval Duration `json:"groupInterval,omitempty"`

	// How often an unchanged group is sent again; by default 1h. Terdut expires alerts that are not repeated.
	// +optional
	RepeatInterval Duration `json:"repeatInterval,omitempty"`
}

// RouteMatcher is a condition on one label of an alert.
type RouteMatcher struct {
	// The label's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// The value, or the regular expression, to compare with.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Value string `json:"value,omitempty"`

	// How to compare; by default =.
	// +kubebuilder:validation:Enum="=";"!=";"=~";"!~"
	// +optional
	MatchType string `json:"matchType,omitempty"`
}

// Heartbeat is the switch that watches the path from Prometheus to Terdut.
//
// +kubebuilder:validation:XValidation:rule="!has(self.pauseFrom) || has(self.pauseUntil) && timestamp(self.pauseFrom) < timestamp(self.pauseUntil) && timestamp(self.pauseUntil) - timestamp(self.pauseFrom) <= duration('720h')",message="pauseFrom needs a pauseUntil that is after it, by at most 30 days"
type Heartbeat struct {
	// How long the heartbeat may be silent; by default 5m. At least 3m, since it is sent once a minute.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^([0-9]{1,5}([.][0-9]+)?[hms]|[0-9]{1,12}ms|[0-9]{1,15}[nuµ]s)+$') || duration(self) >= duration('3m')",message="must be at least 3m, such as 5m, since the heartbeat is sent once a minute"
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// A PromQL expression that returns one series while all is well, and none otherwise; by default
	// vector(1). Setting it needs the right to create PrometheusRules in this namespace.
	// +kubebuilder:validation:MaxLength=8192
	// +kubebuilder:validation:XValidation:rule="self.matches('[^[:space:]]')",message="must not be blank; give an expression such as count(up == 1)"
	// +optional
	Expr string `json:"expr,omitempty"`

	// Replaces the generated matcher of the switch. It must still match the generated heartbeat.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('[^[:space:]]')",message="must not be blank; give labels such as alertname=Watchdog,cluster=prod-eu"
	// +optional
	Matcher string `json:"matcher,omitempty"`

	// The severity of the incident, such as error, warning or info; by default critical. It is sent in lower case.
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
}

// TerdutAlertSourceStatus is what the operator knows of an alert source.
type TerdutAlertSourceStatus struct {
	ManagedStatus `json:",inline"`

	// The integration's id in Terdut.
	// +optional
	IntegrationID int64 `json:"integrationID,omitempty"`

	// The Secret that holds the webhook URL.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	SecretName string `json:"secretName,omitempty"`

	// What the operator last applied.
	// +optional
	LastApplied *AppliedAlertSource `json:"lastApplied,omitempty"`
}

// AppliedAlertSource is what the operator last applied for an alert source.
type AppliedAlertSource struct {
	// The metadata.generation for which every generated object was read back.
	// +optional
	Generation int64 `json:"generation,omitempty"`

	// Integrations that have been replaced. They work for ten minutes more, so that Alertmanager has time
	// to reload.
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Retiring []RetiringIntegration `json:"retiring,omitempty"`
}

// RetiringIntegration is an integration that is due to be deleted.
type RetiringIntegration struct {
	Identity `json:",inline"`

	// When the integration is to be deleted.
	DeleteAt metav1.Time `json:"deleteAt"`
}
