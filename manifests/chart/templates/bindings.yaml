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
{{- end }}
