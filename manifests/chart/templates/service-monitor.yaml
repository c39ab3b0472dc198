{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "terdut.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) .Values.serviceMonitor.labels (include "terdut.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "terdut.selector" . | nindent 6 }}
  endpoints:
    - port: http
      # Keeps the namespace of the object that a series describes, which the pod's would otherwise replace.
      honorLabels: true
{{- end }}
