# Opens an incident when the CronJob `backup` has not succeeded for 26 hours, or when that can no longer be told.
# Needs prometheus-operator and kube-state-metrics. Whoever applies it must be allowed to create PrometheusRules here.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: backup, namespace: payments}
spec:
  teamRef: {name: payments}
  childLabels: {release: monitoring}
  heartbeat:
    # One series while the last success is recent, or the CronJob itself is, so that one which never succeeds pages too.
    expr: |
      time() - max(
        kube_cronjob_status_last_successful_time{namespace="payments", cronjob="backup"}
        or kube_cronjob_created{namespace="payments", cronjob="backup"}
      ) < 26 * 3600
    # The heartbeat is sent every minute, not every night. This only has to outlast a restart of the monitoring.
    timeout: 30m
    severity: error
