// Package v1alpha1 holds the custom resources of terdut-operator. The field comments here are what
// `kubectl explain` prints, and the markers are the validation that runs at `kubectl apply`.
//
// A rule that spans several fields lets an object pass that already broke it, so that an object
// stored under an older schema can still be given `deletionPolicy: Orphan`.
//
// +kubebuilder:object:generate=true
// +groupName=terdut.ryuvia.com
package v1alpha1
