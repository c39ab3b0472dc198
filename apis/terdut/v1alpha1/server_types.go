package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutServer says how to reach a Terdut server that already exists.
//
// +genclient
// +genclient:nonNamespaced
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=tds,categories=terdut
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.spec.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type TerdutServer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TerdutServerSpec `json:"spec"`

	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status Status `json:"status,omitzero"`
}

// TerdutServerList is a list of TerdutServer objects.
//
// +kubebuilder:object:root=true
type TerdutServerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TerdutServer `json:"items"`
}

// TerdutServerSpec is the address of a server and the key to it.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.clusterName) || has(self.clusterName) && self.clusterName == oldSelf.clusterName",fieldPath=".clusterName",message="clusterName is immutable once it is set; create a new object instead"
type TerdutServerSpec struct {
	// The server's URL, which may have a path prefix, such as https://terdut.example.com.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?[[:space:]]*$')",message="must be an http or https URL without a password or a query, such as https://terdut.example.com"
	Endpoint string `json:"endpoint"`

	// The base URL at which Alertmanager reaches Terdut, if that is not endpoint. Changing it rewrites
	// the alert sources' Secrets, and keeps their keys.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?[[:space:]]*$')",message="must be an http or https URL without a password or a query, such as https://terdut.example.com"
	// +optional
	WebhookEndpoint string `json:"webhookEndpoint,omitempty"`

	// The Secret that holds the API key, in the operator's namespace.
	APIKeySecretRef APIKeyReference `json:"apiKeySecretRef"`

	// Certificates in PEM form to trust beside the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:XValidation:rule="self == '' || self.contains('-----BEGIN CERTIFICATE-----')",message="must be PEM text, not base64: it starts with -----BEGIN CERTIFICATE-----"
	// +optional
	CAPEM string `json:"caPEM,omitempty"`

	// A Secret in the operator's namespace with ca.crt, to trust beside caPEM, or tls.crt and tls.key
	// for a client certificate, or all three.
	// +optional
	CertSecretRef *SecretReference `json:"certSecretRef,omitempty"`

	// A Secret in the operator's namespace of which each key is a header to send with every request,
	// for a proxy in front of Terdut. At most 32.
	// +optional
	HeadersSecretRef *SecretReference `json:"headersSecretRef,omitempty"`

	// Tells this cluster from others that share the server. It prefixes default switch names and
	// integration names, and labels heartbeats. It can be added later, but then not changed.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')",message="must be letters, digits, '-', '_' and '.', such as prod-eu"
	// +optional
	ClusterName string `json:"clusterName,omitempty"`

	// The --controller-name of the operator that handles this server and all that hangs off it. Immutable.
	// +kubebuilder:default="terdut.ryuvia.com/operator"
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="controllerName is immutable; create a new object instead"
	// +optional
	ControllerName string `json:"controllerName,omitempty"`
}

// APIKeyReference names the API key in a Secret.
type APIKeyReference struct {
	// The name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// The key in the Secret's data.
	// +kubebuilder:default=api-key
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}
