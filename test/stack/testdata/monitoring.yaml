# A Prometheus and an Alertmanager with the selectors and the top route of a kube-prometheus-stack release named
# `monitoring`. The test fills in the variables.

apiVersion: v1
kind: Namespace
metadata: {name: monitoring}
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: main, namespace: monitoring}
spec:
  version: ${ALERTMANAGER_VERSION}
  alertmanagerConfigSelector: {}
  alertmanagerConfigNamespaceSelector: {}
---
apiVersion: v1
kind: Secret
metadata: {name: alertmanager-main, namespace: monitoring}
stringData:
  alertmanager.yaml: |
    route: {receiver: "null", group_by: [namespace], group_wait: 30s, group_interval: 5m, repeat_interval: 12h}
    receivers: [{name: "null"}]
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main, namespace: monitoring}
spec:
  version: ${PROMETHEUS_VERSION}
  evaluationInterval: 5s
  ruleSelector: {matchLabels: {release: monitoring}}
  ruleNamespaceSelector: {}
  # Without a selector for targets, prometheus-operator would leave the configuration to the user.
  serviceMonitorSelector: {matchLabels: {release: monitoring}}
  # There is no pod to discover.
  additionalAlertManagerConfigs: {name: alertmanagers, key: static.yaml}
---
# The same, for the rules of the stories.
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: stories, namespace: monitoring}
spec:
  version: ${PROMETHEUS_VERSION}
  evaluationInterval: 5s
  ruleSelector: {matchLabels: {release: stories}}
  ruleNamespaceSelector: {}
  serviceMonitorSelector: {matchLabels: {release: stories}}
  additionalAlertManagerConfigs: {name: alertmanagers, key: static.yaml}
---
apiVersion: v1
kind: Secret
metadata: {name: alertmanagers, namespace: monitoring}
stringData:
  static.yaml: |
    - static_configs: [{targets: ["${ALERTMANAGER_ADDRESS}"]}]
---
# Two outages in one namespace, which the top route alone would put into one group, and an alert that the source's
# route does not match.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: outages, namespace: payments, labels: {release: monitoring}}
spec:
  groups:
    - name: outages
      rules:
        - {alert: CardsDeclined, expr: vector(1), labels: {namespace: payments, severity: critical}}
        - {alert: LedgerDown, expr: vector(1), labels: {namespace: payments, severity: critical}}
        - {alert: SlowQueries, expr: vector(1), labels: {namespace: payments, severity: warning}}
