{{- define "gvList" -}}
{{- range $group := . -}}
<!-- Generated from apis/ by `make generate`. Do not edit. -->

# API reference

Every kind is in `{{ .GroupVersionString }}`. `kubectl explain` prints the same descriptions. A status also has
`lastApplied`, which is the operator's own record and may change in any release.
{{ range .SortedKinds }}
- {{ $group.TypeForKind . | markdownRenderTypeLink }}
{{- end }}
{{ range .SortedTypes }}{{ if markdownShouldRenderType . }}{{ template "type" . }}{{ end }}{{ end }}
{{- end -}}
{{- end -}}

{{- define "type" }}
## {{ .Name }}

{{ template "text" .Doc }}
{{ if .Members }}
| Field | Type | Default | Limits | Description |
|---|---|---|---|---|
{{ range .Members -}}
| `{{ .Name }}` | {{ markdownRenderType .Type }} | {{ template "default" . }} | {{ template "limits" .Validation }} | {{ template "text" .Doc }} |
{{ end -}}
{{ else if .Validation }}
{{ template "limits" .Validation }}.
{{ end -}}
{{ end -}}

{{- define "text" }}{{ . | trim | replace "\n" " " | replace "<" "&lt;" | replace "|" "\\|" }}{{ end -}}

{{- define "default" -}}
{{- if not (has "Optional: {}" .Validation) }}required
{{- else if and .Default (ne .Name "spec") (ne .Name "status") }}`{{ .Default | replace "{ " "{" | replace " }" "}" | replace ":" ": " }}`
{{- end -}}
{{- end -}}

{{- define "limits" }}{{ without . "Optional: {}" | uniq | join ", " | replace "items:" "each " }}{{ end -}}
