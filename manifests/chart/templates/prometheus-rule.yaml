{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "terdut.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) .Values.prometheusRule.labels (include "terdut.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- /* prometheus-operator names the job after the Service, so each release watches only itself. */}}
  {{- $job := printf "job=%q" (include "terdut.name" .) }}
  {{- .Files.Get "files/alerts.yaml" | replace `job="terdut-operator"` $job | fromYaml | toYaml | nindent 2 }}
{{- end }}
