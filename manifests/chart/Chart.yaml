apiVersion: v2
name: terdut-operator
description: Keeps a Terdut server's switches, escalation and rotations in line with Kubernetes objects.
type: application
version: 0.4.0
appVersion: dev
# The admission policies need admissionregistration.k8s.io/v1.
kubeVersion: ">=1.30.0-0"
