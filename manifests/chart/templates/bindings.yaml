{{- include "terdut.fillDefaults" . -}}
{{- range .Values.bindings }}
---
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServerBinding
metadata:
  name: {{ $.Values.server.name | quote }}
  namespace: {{ .namespace | quote }}
  labels:
    {{- include "terdut.labels" $ | nindent 4 }}
spec:
  serverRef:
    name: {{ $.Values.server.name | quote }}
  {{- with omit . "namespace" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- if and $.Values.rbac.create (not $.Values.rbac.clusterWideSecrets) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "terdut.name" $ }}-alert-sources
  namespace: {{ .namespace | quote }}
  labels:
    {{- include "terdut.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "terdut.name" $ }}-alert-sources
{{ include "terdut.subjects" $ }}
{{- end }}
{{- end }}
