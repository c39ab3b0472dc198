{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "terdut.name" . | quote }}
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
rules:
  # patch is for finalizers.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- include "terdut.resources" . | nindent 6 }}
    verbs: [get, list, watch, patch]
  - apiGroups: [terdut.ryuvia.com]
    resources:
      {{- range include "terdut.resources" . | fromYamlArray }}
      - {{ . }}/status
      {{- end }}
    verbs: [update]
  # To leave Terdut alone when an object goes only because its namespace or its CRD does.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      {{- range include "terdut.resources" . | fromYamlArray }}
      - {{ . }}.terdut.ryuvia.com
      {{- end }}
    verbs: [get]
  # What an alert source generates, in its own namespace.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutdeadmanswitches]
    verbs: [create, update, delete]
  # To have Kubernetes keep what an orphaned source generated, where the operator has lost its right to that.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutalertsources]
    verbs: [delete]
  {{- if .Values.rbac.clusterWideSecrets }}
  {{- include "terdut.alertSourceRules" . | nindent 2 }}
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
{{- end }}
