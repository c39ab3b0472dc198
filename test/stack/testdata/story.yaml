# What each story starts with, beside its source. The test fills in the variables.

apiVersion: v1
kind: Namespace
metadata: {name: ${STORY}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: terdut-operator-alert-sources, namespace: ${STORY}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terdut-operator-alert-sources}
subjects: [{kind: ServiceAccount, name: terdut-operator, namespace: terdut-system}]
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata: {name: default, namespace: ${STORY}}
spec:
  serverRef: {name: ${SERVER}}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutTeam
metadata: {name: ${STORY}, namespace: ${STORY}}
spec:
  serverRef: {name: ${SERVER}}
  allowedNamespaces: ["*"]
