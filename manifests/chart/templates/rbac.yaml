apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "terdut.name" . }}
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
rules:
  # patch is for finalizers.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- include "terdut.resources" . | nindent 6 }}
    verbs: [get, list, watch, patch]
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- range include "terdut.resources" . | fromYamlArray }}
      - {{ . }}/status
      {{- end }}
    verbs: [update]
  # What an alert source generates, in its own namespace.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutdeadmanswitches]
    verbs: [create, update, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [alertmanagerconfigs, prometheusrules]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "terdut.name" . }}
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "terdut.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "terdut.name" . }}
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "terdut.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "terdut.name" . }}
    namespace: {{ .Release.Namespace | quote }}
