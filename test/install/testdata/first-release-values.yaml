
image:
  repository: terdut-operator
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

resources:
  requests:
    cpu: 20m
    memory: 64Mi

controllerName: terdut.ryuvia.com/operator
resyncInterval: 1m
workers: 8
logLevel: info
logFormat: json

env: [] # such as HTTPS_PROXY and NO_PROXY
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

bindPolicy:
  enabled: true

aggregateRoles:
  enabled: true

server:
  name: default
  endpoint: ""
  apiKey: ""
  apiKeySecretRef: {} # {name: terdut, key: api-key}
  caPEM: ""
  clusterName: ""

bindings: []

serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
