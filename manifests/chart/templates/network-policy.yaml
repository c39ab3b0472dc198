{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "terdut.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- /* A rule with an empty `from` would admit everyone. The kubelet's probes need no rule. */}}
  {{- with $policy.metricsFrom }}
  ingress:
    - ports:
        - port: http
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  {{- with $policy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
