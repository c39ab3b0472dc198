# docs/configuration.md describes every value. `make generate` renders these defaults into manifests/install.yaml.

# No image is published: build one with `make image` and push it to a registry of yours.
image:
  repository: terdut-operator
  tag: "" # defaults to the chart's appVersion
  digest: "" # sha256:..., which wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Objects are named RELEASE-terdut-operator, or just RELEASE if the release's name contains terdut-operator.
nameOverride: "" # replaces terdut-operator in the objects' names
fullnameOverride: "" # replaces the whole name
commonLabels: {} # for the pods, and for every object except the CRDs

# One replica leads and the others stand by, so more replicas add no capacity.
replicas: 2

# Enough for 1,000 switches; see docs/performance.md. A memory limit also sets GOMEMLIMIT.
resources:
  requests:
    cpu: 20m
    memory: 56Mi

# The flags of `terdut-operator run`.
controllerName: terdut.ryuvia.com/operator
resyncInterval: 1m
workers: 8
logLevel: info
logFormat: json
extraArgs: []

env: [] # such as HTTPS_PROXY and NO_PROXY
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
extraVolumes: []
extraVolumeMounts: []

# Your fields are merged into these defaults. runAsUser is left out, so that a platform such as OpenShift can assign
# a user. Elsewhere the image's own user applies.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

serviceAccount:
  create: true
  name: "" # defaults to the Deployment's name
  annotations: {}

rbac:
  create: true
  # With true, the operator may read and write every Secret in the cluster. With false, alert sources work only in the
  # namespaces of `bindings`, and in those where you make a RoleBinding; see docs/tenancy.md.
  clusterWideSecrets: false

networkPolicy:
  enabled: false
  # The peers that may scrape the metrics. If the list is empty, nobody may.
  metricsFrom: []
  # The egress rules, which must allow DNS, the API server and Terdut. If the list is empty, egress is not limited.
  egress: []

# To create or change a TerdutServerBinding, a user then needs the verb `bind` on its TerdutServer.
bindPolicy:
  enabled: true

# To set an alert source's heartbeat.expr, a user then needs the right to create PrometheusRules in its namespace.
exprPolicy:
  enabled: true

# Adds the Terdut kinds to the built-in roles view, edit and admin.
aggregateRoles:
  enabled: true

# If endpoint is set, the chart makes a TerdutServer; docs/kinds/terdutserver.md describes its fields.
server:
  name: default
  endpoint: ""
  # Set either apiKey or apiKeySecretRef. The chart puts apiKey into a Secret. apiKeySecretRef names a Secret of your own,
  # in the release's namespace.
  apiKey: ""
  apiKeySecretRef: {} # {name: terdut, key: api-key}
  webhookEndpoint: ""
  caPEM: ""
  certSecretRef: {} # {name: terdut-tls}
  headersSecretRef: {} # {name: terdut-headers}
  clusterName: ""

# The namespaces that may use the server. Each must exist, and gets a TerdutServerBinding. Each also gets a RoleBinding
# that lets the operator read and write its Secrets, which alert sources need. An entry with neither teamNames nor
# teamIDs grants every team.
bindings: []
# - namespace: monitoring
# - namespace: payments
#   teamNames: [payments, pay-*]
#   teamIDs: [7]

# The operator's own metrics and alerts. `enabled` is true, false or auto. auto installs the object if the cluster has
# both kinds, unless the other `enabled` is false.
serviceMonitor:
  enabled: auto
  labels: {}
prometheusRule:
  enabled: auto
  labels: {}
# The labels by which your Prometheus selects the ServiceMonitor and the PrometheusRule. For a kube-prometheus-stack
# release named monitoring, that is {release: monitoring}.
monitoringLabels: {}

# A Grafana dashboard in a ConfigMap. Grafana's sidecar selects the ConfigMap by these labels.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
