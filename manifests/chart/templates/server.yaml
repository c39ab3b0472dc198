{{- $server := .Values.server }}
{{- if $server.endpoint }}
{{- if eq (empty $server.apiKey) (empty $server.apiKeySecretRef) }}
{{- fail "server.endpoint needs exactly one of server.apiKey (such as --set-file server.apiKey=key.txt) and server.apiKeySecretRef.name" }}
{{- end }}
{{- if $server.apiKey }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
data:
  api-key: {{ $server.apiKey | b64enc | quote }}
---
{{- end }}
apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata:
  name: {{ $server.name | quote }}
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
  annotations:
    # Deleted together with the operator, it would wait for ever for its finalizer to be removed.
    helm.sh/resource-policy: keep
spec:
  endpoint: {{ $server.endpoint | quote }}
  apiKeySecretRef:
    {{- $server.apiKeySecretRef | default (dict "name" (include "terdut.name" .)) | toYaml | nindent 4 }}
  controllerName: {{ .Values.controllerName | quote }}
  {{- range $field := list "webhookEndpoint" "caPEM" "certSecretRef" "headersSecretRef" "clusterName" }}
  {{- with index $server $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
{{- else if omit $server "name" | values | compact }}
{{- fail "the values under server need server.endpoint, such as https://terdut.example.com" }}
{{- end }}
