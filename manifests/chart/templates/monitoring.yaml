{{- $labels := merge (dict) (.Values.monitoringLabels | default dict) (include "terdut.labels" . | fromYaml) }}
{{- if include "terdut.monitors" (list . .Values.serviceMonitor) }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "terdut.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) .Values.serviceMonitor.labels $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "terdut.selector" . | nindent 6 }}
  endpoints:
    - port: http
      # Keeps the namespace of the object that a series describes, which the pod's would otherwise replace.
      honorLabels: true
{{- end }}
{{- if include "terdut.monitors" (list . .Values.prometheusRule) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "terdut.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) .Values.prometheusRule.labels $labels | toYaml | nindent 4 }}
spec:
  {{- /* prometheus-operator names the job after the Service, so each release watches only itself. */}}
  {{- $job := printf "job=%q" (include "terdut.name" .) }}
  {{- $namespace := printf "namespace: %q" .Release.Namespace }}
  {{- .Files.Get "files/alerts.yaml" | replace `job="terdut-operator"` $job | replace "namespace: terdut-system" $namespace | fromYaml | toYaml | nindent 2 }}
{{- end }}
