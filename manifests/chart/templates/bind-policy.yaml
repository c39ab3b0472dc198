{{- if .Values.bindPolicy.enabled }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "terdut.name" . }}-bind
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [terdut.ryuvia.com]
        apiVersions: ["*"]
        resources: [terdutserverbindings]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.spec != oldObject.spec
  validations:
    # The check names no namespace, so a Role that a namespace's administrator made for themselves does not pass it.
    - expression: >-
        authorizer.group('terdut.ryuvia.com').resource('terdutservers').name(object.spec.serverRef.name)
        .check('bind').allowed()
      reason: Forbidden
      messageExpression: >-
        'a binding needs the verb "bind" on TerdutServer "' + object.spec.serverRef.name +
        '", granted by a ClusterRoleBinding; ask a cluster administrator'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "terdut.name" . }}-bind
  labels:
    {{- include "terdut.labels" . | nindent 4 }}
spec:
  policyName: {{ include "terdut.name" . }}-bind
  validationActions: [Deny]
{{- end }}
