{{/* The name of the release's objects. It differs between releases, so that shards can share a namespace. */}}
{{- define "terdut.name" -}}
{{- $chart := .Values.nameOverride | default .Chart.Name -}}
{{- if .Values.fullnameOverride -}}
{{ .Values.fullnameOverride }}
{{- else if contains $chart .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name $chart | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end -}}

{{- define "terdut.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "terdut.name" .) | quote }}
{{- end -}}

{{- define "terdut.image" -}}
{{- $image := .Values.image -}}
{{- if $image.digest -}}
{{ $image.repository }}{{ with $image.tag }}:{{ . }}{{ end }}@{{ $image.digest }}
{{- else -}}
{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end -}}

{{/* It does not follow nameOverride, since a Deployment's selector cannot be changed. */}}
{{- define "terdut.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "terdut.labels" -}}
{{ include "terdut.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{/* The metadata of a namespaced object. */}}
{{- define "terdut.metadata" -}}
name: {{ include "terdut.name" . | quote }}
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

{{/* The rights for what an alert source generates in its namespace. */}}
{{- define "terdut.alertSourceRules" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [monitoring.coreos.com]
  resources: [alertmanagerconfigs, prometheusrules]
  verbs: [list, watch, create, update, delete]
{{- end -}}

{{- define "terdut.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "terdut.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end -}}
