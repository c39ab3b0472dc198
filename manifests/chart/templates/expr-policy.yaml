{{- if .Values.exprPolicy.enabled }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "terdut.name" . }}-expr
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [terdut.ryuvia.com]
        apiVersions: ["*"]
        resources: [terdutalertsources]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: expr-is-set-or-changed
      expression: >-
        object.?spec.?heartbeat.?expr.hasValue() &&
        (oldObject == null || object.?spec.?heartbeat.?expr != oldObject.?spec.?heartbeat.?expr)
  validations:
    # The operator writes the rule with its own rights, and an expression can read all that Prometheus holds.
    - expression: >-
        authorizer.group('monitoring.coreos.com').resource('prometheusrules').namespace(request.namespace)
        .check('create').allowed()
      reason: Forbidden
      messageExpression: >-
        'spec.heartbeat.expr needs the right to create PrometheusRules in the namespace "' + request.namespace +
        '"; ask a cluster administrator'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "terdut.name" . }}-expr
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
spec:
  policyName: {{ include "terdut.name" . }}-expr
  validationActions: [Deny]
{{- end }}
