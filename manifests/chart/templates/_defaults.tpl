{{/*
`helm upgrade --reuse-values` replaces values.yaml with that of the installed release, which may predate these values.
A template cannot read values.yaml, so their defaults stand here too. A test keeps the two alike.
*/}}
{{- define "terdut.laterDefaults" -}}
rbac: {create: true, clusterWideSecrets: true}
serviceAccount: {create: true}
networkPolicy: {enabled: false}
exprPolicy: {enabled: true}
podSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
{{- end -}}

{{/* A missing switch shows that the values are that old. A missing security context does not: null removes it. */}}
{{- define "terdut.fillDefaults" -}}
{{- $v := .Values -}}
{{- if has nil (list ($v.rbac).create ($v.rbac).clusterWideSecrets ($v.serviceAccount).create ($v.networkPolicy).enabled ($v.exprPolicy).enabled) -}}
{{- $_ := mergeOverwrite $v (mergeOverwrite (include "terdut.laterDefaults" . | fromYaml) $v) -}}
{{- end -}}
{{- end -}}
