# docs/configuration.md describes these. `make generate` renders the defaults into manifests/install.yaml.

# No image is published: build one with `make image` and push it to a registry of yours.
image:
  repository: terdut-operator
  tag: "" # the chart's appVersion
  digest: "" # sha256:..., which wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Objects are named RELEASE-terdut-operator, or RELEASE if that holds the chart's name.
nameOverride: "" # replaces the chart's name in that
fullnameOverride: "" # replaces all of it
commonLabels: {} # on every object but the CRDs, and on the pods

# One leads and the others stand by. More replicas add no capacity.
replicas: 2

# Enough for 1,000 switches; see docs/performance.md. A memory limit also becomes GOMEMLIMIT.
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

# Yours are merged into these. The image names the user, so that platforms which assign their own can do so.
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
  name: "" # the Deployment's name
  annotations: {}

rbac:
  create: true
  # With true, the operator may read and write every Secret in the cluster. Otherwise alert sources work only in the
  # namespaces of `bindings` and those that you grant; see docs/tenancy.md.
  clusterWideSecrets: false

networkPolicy:
  enabled: false
  # The peers that may scrape the metrics. With none, nobody may.
  metricsFrom: []
  # The egress rules, which must allow DNS, the API server and Terdut. With none, egress is not limited.
  egress: []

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
  webhookEndpoint: ""
  caPEM: ""
  certSecretRef: {} # {name: terdut-tls}
  headersSecretRef: {} # {name: terdut-headers}
  clusterName: ""

# A TerdutServerBinding to server.name for each entry. The namespaces must exist. The operator may read and write
# the Secrets in each, for its alert sources.
bindings: []
# - namespace: monitoring
# - namespace: payments
#   teamNames: [payments, pay-*]
#   teamIDs: [7]

# Each is true, false or auto. With auto, both are installed if the cluster has both kinds and neither is false.
serviceMonitor:
  enabled: auto
  labels: {}
prometheusRule:
  enabled: auto
  labels: {}
# The labels by which Prometheus selects those two. kube-prometheus-stack wants {release: ITS-RELEASE}.
monitoringLabels: {}

# The labels are those by which Grafana selects it.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
