{{- include "terdut.checkBindings" . -}}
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
  {{- /* Not named after the role, as one made by hand is: Helm refuses to take over an object of the same name. */}}
  name: {{ include "terdut.name" $ }}-binding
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
