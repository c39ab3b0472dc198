# What the stories need beside monitoring.yaml. The test fills in the variable.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutServer
metadata: {name: second}
spec:
  endpoint: ${ENDPOINT}
  apiKeySecretRef: {name: terdut}
---
# In place of kube-state-metrics: a CronJob that has never succeeded, and is 26 hours old 45 s after Prometheus starts.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: kube-state-metrics, namespace: monitoring, labels: {release: stories}}
spec:
  groups:
    - name: kube-state-metrics
      rules:
        - record: kube_cronjob_created
          expr: max(kube_cronjob_created) or vector(time() - 26 * 3600 + 45)
          labels: {namespace: payments, cronjob: backup}
