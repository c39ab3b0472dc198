{{/*
Given the chart's context and the values of the ServiceMonitor or the PrometheusRule, this is "true" if that object is
installed, and empty otherwise. Turning one off takes the other's `auto` with it: rules without metrics would page.
*/}}
{{- define "terdut.monitors" -}}
{{- $ := first . -}}
{{- $enabled := (last .).enabled -}}
{{- if eq (toString $enabled) "auto" -}}
{{- $kinds := $.Capabilities.APIVersions -}}
{{- $served := and ($kinds.Has "monitoring.coreos.com/v1/ServiceMonitor") ($kinds.Has "monitoring.coreos.com/v1/PrometheusRule") -}}
{{- $enabled = and $served $.Values.serviceMonitor.enabled $.Values.prometheusRule.enabled -}}
{{- end -}}
{{- if $enabled }}true{{ end -}}
{{- end -}}
