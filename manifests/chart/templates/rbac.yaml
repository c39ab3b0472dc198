{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "terdut.name" . | quote }}
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "terdut.name" . | quote }}
{{ include "terdut.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # API keys, certificates, headers and topics.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "terdut.name" . | quote }}
{{ include "terdut.subjects" . }}
---
# A RoleBinding to this lets a namespace have alert sources.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "terdut.name" . }}-alert-sources
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
rules:
  {{- include "terdut.alertSourceRules" . | nindent 2 }}
{{- end }}
