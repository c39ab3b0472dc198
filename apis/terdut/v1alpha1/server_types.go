package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TerdutServer says how to reach a Terdut server that already exists. While an object with the
// deletionPolicy Delete uses it, deleting a TerdutServer waits with the reason InUse, and the server
// goes on working.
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

	// The URL at which Alertmanager reaches Terdut, if it differs from endpoint. Changing it updates the
	// URLs in the alert sources' Secrets. The webhook keys stay the same.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?[[:space:]]*$')",message="must be an http or https URL without a password or a query, such as https://terdut.example.com"
	// +optional
	WebhookEndpoint string `json:"webhookEndpoint,omitempty"`

	// The Secret that holds the API key, in the operator's namespace.
	APIKeySecretRef APIKeyReference `json:"apiKeySecretRef"`

	// Certificates to trust in addition to the system's, in PEM form.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:XValidation:rule="self == '' || self.contains('-----BEGIN CERTIFICATE-----')",message="must be PEM text, not base64: it starts with -----BEGIN CERTIFICATE-----"
	// +optional
	CAPEM string `json:"caPEM,omitempty"`

	// A Secret with certificates, in the operator's namespace. Its ca.crt is trusted in addition to caPEM.
	// Its tls.crt and tls.key are a client certificate. The Secret may have either or both.
	// +optional
	CertSecretRef *SecretReference `json:"certSecretRef,omitempty"`

	// A Secret with HTTP headers for a proxy in front of Terdut, in the operator's namespace. Each key is
	// the name of a header to send with every request. There may be up to 32.
	// +optional
	HeadersSecretRef *SecretReference `json:"headersSecretRef,omitempty"`

	// A name for this cluster, such as prod-eu, for when several clusters share one Terdut. It is put
	// before the default names of switches and the names of integrations, and heartbeats get it as a
	// label. It can be added later, but cannot be changed once set.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')",message="must be letters, digits, '-', '_' and '.', such as prod-eu"
	// +optional
	ClusterName string `json:"clusterName,omitempty"`

	// Which operator handles this server and the objects that use it: the one that runs with this
	// --controller-name. Immutable.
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
