# Generated from manifests/chart by "make generate". Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "terdut-operator"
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
  # To leave Terdut alone when an object goes only because its namespace or its CRD does.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - terdutalertsources.terdut.ryuvia.com
      - terdutdeadmanswitches.terdut.ryuvia.com
      - terdutescalationrules.terdut.ryuvia.com
      - terdutschedules.terdut.ryuvia.com
      - terdutteams.terdut.ryuvia.com
      - terdutserverbindings.terdut.ryuvia.com
      - terdutservers.terdut.ryuvia.com
      - terdutusers.terdut.ryuvia.com
    verbs: [get]
  # What an alert source generates, in its own namespace.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutdeadmanswitches]
    verbs: [create, update, delete]
  # To have Kubernetes keep what an orphaned source generated, where the operator has lost its right to that.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutalertsources]
    verbs: [delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [alertmanagerconfigs, prometheusrules]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
