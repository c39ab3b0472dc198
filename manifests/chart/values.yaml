# docs/configuration.md describes these. `make generate` renders the defaults into manifests/install.yaml.

# No image is published: build one with `make image` and push it to a registry of yours.
image:
  repository: terdut-operator
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads and the others stand by. More replicas add no capacity.
replicas: 2

# Enough for 1,000 switches; see docs/performance.md.
resources:
  requests:
    cpu: 20m
    memory: 64Mi

# The flags of `terdut-operator run`.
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

# Lets only those with the verb `bind` on a TerdutServer create or change a binding to it.
bindPolicy:
  enabled: true

# Lets only those who may create PrometheusRules in a namespace set an alert source's heartbeat.expr there.
exprPolicy:
  enabled: true

# Adds the Terdut kinds to the built-in roles view, edit and admin.
aggregateRoles:
  enabled: true

# With an endpoint, the chart makes a TerdutServer.
server:
  name: default
  endpoint: ""
  # Give one of these two: the key, for the chart to put in a Secret, or a Secret in the release's namespace.
  apiKey: ""
  apiKeySecretRef: {} # {name: terdut, key: api-key}
  caPEM: ""
  clusterName: ""

# A TerdutServerBinding to server.name for each entry. The namespaces must exist.
bindings: []
# - namespace: monitoring
# - namespace: payments
#   teamNames: [payments, pay-*]
#   teamIDs: [7]

# The first two need prometheus-operator's CRDs. The labels are for the selectors of Prometheus and Grafana.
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
