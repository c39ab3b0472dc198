{{/* Refuses the flags that would make the pod exit, where values.schema.json cannot. */}}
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
