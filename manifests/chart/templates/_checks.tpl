{{/* These refuse the values that values.schema.json cannot judge, or cannot explain. */}}

{{/* Flags that would make the pod exit. */}}
{{- define "terdut.checkFlags" -}}
{{- /* Helm 3 parses a duration only in dateModify, which leaves the date as it is if the duration overflows. */ -}}
{{- $start := toDate "2006" "2000" -}}
{{- if lt ((dateModify .Values.resyncInterval $start).Sub $start).Milliseconds 100 -}}
{{- fail (printf "resyncInterval %s is out of range; give at least 100ms, such as 1m" .Values.resyncInterval) -}}
{{- end -}}
{{- range .Values.extraArgs -}}
{{- with regexFind "^--(controller-name|resync-interval|workers|log-level|log-format|listen)\\b" . -}}
{{- fail (printf "extraArgs may not hold %s, which the chart sets; see the values in docs/configuration.md" .) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* Labels that would be rendered twice, or hide the pods from their Deployment. */}}
{{- define "terdut.checkLabels" -}}
{{- $selector := include "terdut.selector" . | fromYaml | keys -}}
{{- range $value, $taken := dict "podLabels" $selector "commonLabels" (append $selector "app.kubernetes.io/managed-by") -}}
{{- range $label, $_ := index $.Values $value -}}
{{- if has $label $taken -}}
{{- fail (printf "%s may not hold %s, which the chart sets" $value $label) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* Two entries for a namespace would be one object, and the last would silently win. */}}
{{- define "terdut.checkBindings" -}}
{{- $seen := list -}}
{{- range .Values.bindings -}}
{{- if has .namespace $seen -}}
{{- fail (printf "bindings has the namespace %s twice; list all its teams in one entry" .namespace) -}}
{{- end -}}
{{- $seen = append $seen .namespace -}}
{{- end -}}
{{- end -}}
