{{- if and .Values.rbac.create .Values.aggregateRoles.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "terdut.name" . }}-view
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- include "terdut.resources" . | nindent 6 }}
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "terdut.name" . }}-edit
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  # No status: deletion acts on status.remote, so whoever can write it can delete in any team.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- include "terdut.tenantResources" . | nindent 6 }}
    verbs: [create, update, patch, delete, deletecollection]
{{- end }}
