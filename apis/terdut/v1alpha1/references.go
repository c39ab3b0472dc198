package v1alpha1

// DefaultControllerName is the controller name of a server that gives none, and of an operator
// that is run without --controller-name.
const DefaultControllerName = "terdut.ryuvia.com/operator"

// ServerReference names a TerdutServer.
type ServerReference struct {
	// The name of the TerdutServer.
	// +kubebuilder:default=default
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
}

// TeamReference names a TerdutTeam.
type TeamReference struct {
	// The metadata.name of the TerdutTeam.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be the metadata.name of a TerdutTeam, such as payments"
	Name string `json:"name"`

	// The namespace of the TerdutTeam; by default that of this object. A TerdutTeam in another namespace
	// must have this object's namespace in its allowedNamespaces.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// SecretReference names a Secret.
type SecretReference struct {
	// The name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// SecretKeyReference names one value in a Secret.
type SecretKeyReference struct {
	// The name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// The key in the Secret's data.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// AnnotationDeletionPolicy with the value Delete marks a namespace that is meant to be thrown away. Without it, the
// objects of a namespace that is being deleted leave Terdut as it is.
const AnnotationDeletionPolicy = "terdut.ryuvia.com/deletion-policy"

// DeletionPolicy says what deleting an object does in Terdut.
// +kubebuilder:validation:Enum=Delete;Orphan
type DeletionPolicy string

const (
	// DeletionPolicyDelete removes from Terdut what the object stands for.
	DeletionPolicyDelete DeletionPolicy = "Delete"
	// DeletionPolicyOrphan leaves Terdut as it is.
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
)
