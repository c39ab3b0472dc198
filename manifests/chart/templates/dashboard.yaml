{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "terdut.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) .Values.dashboard.labels (include "terdut.labels" . | fromYaml) | toYaml | nindent 4 }}
data:
  terdut-operator.json: {{ .Files.Get "files/dashboard.json" | fromJson | toRawJson | quote }}
{{- end }}
