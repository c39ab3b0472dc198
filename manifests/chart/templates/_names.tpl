{{/* The name of the release's objects. It differs between releases, so that shards can share a namespace. */}}
{{- define "terdut.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end -}}

{{- define "terdut.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "terdut.labels" -}}
{{ include "terdut.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of a namespaced object. */}}
{{- define "terdut.metadata" -}}
name: {{ include "terdut.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "terdut.labels" . | nindent 2 }}
{{- end -}}

{{/* The resources that a tenant may write. */}}
{{- define "terdut.tenantResources" -}}
- terdutalertsources
- terdutdeadmanswitches
- terdutescalationrules
- terdutschedules
- terdutteams
{{- end -}}

{{- define "terdut.resources" -}}
{{ include "terdut.tenantResources" . }}
- terdutserverbindings
- terdutservers
- terdutusers
{{- end -}}
