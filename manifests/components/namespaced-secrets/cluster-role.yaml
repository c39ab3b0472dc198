# Generated from manifests/chart by "make generate". Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: terdut-operator
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
rules:
  # patch is for finalizers.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources
      - terdutdeadmanswitches
      - terdutescalationrules
      - terdutschedules
      - terdutteams
      - terdutserverbindings
      - terdutservers
      - terdutusers
    verbs: [get, list, watch, patch]
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources/status
      - terdutdeadmanswitches/status
      - terdutescalationrules/status
      - terdutschedules/status
      - terdutteams/status
      - terdutserverbindings/status
      - terdutservers/status
      - terdutusers/status
    verbs: [update]
  # What an alert source generates, in its own namespace.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutdeadmanswitches]
    verbs: [create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
