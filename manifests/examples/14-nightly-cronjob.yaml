# Opens an incident when the CronJob `backup` has not succeeded for 26 hours. It also opens one when
# the CronJob or the monitoring is gone.
#
# Needs prometheus-operator and kube-state-metrics. Whoever applies it must be allowed to create
# PrometheusRules in the namespace.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutAlertSource
metadata: {name: backup, namespace: payments}
spec:
  teamRef: {name: payments}
  childLabels: {release: monitoring}
  heartbeat:
    # The heartbeat is sent while this returns a series: for 26 hours after the last success. Before
    # the first success it counts from the CronJob's creation, so a job that never succeeds pages too.
    expr: |
      time() - max(
        kube_cronjob_status_last_successful_time{namespace="payments", cronjob="backup"}
        or kube_cronjob_created{namespace="payments", cronjob="backup"}
      ) < 26 * 3600
    # The heartbeat is sent every minute, not every night. So the timeout only has to be longer than
    # a restart of Prometheus or Alertmanager.
    timeout: 30m
    severity: error
