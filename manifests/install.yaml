# Generated from manifests/chart by "make generate". Do not edit.
# It needs namespace.yaml and crds/, which `kubectl apply -k manifests` applies with it.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
spec:
  # Unlike minAvailable, this lets a node with the only replica be drained.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: terdut-operator
      app.kubernetes.io/instance: "terdut-operator"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: terdut-operator-view
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources
      - terdutdeadmanswitches
      - terdutescalationrules
      - terdutschedules
      - terdutteams
      - terdutserverbindings
      - terdutservers
      - terdutusers
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: terdut-operator-edit
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  # No status: deletion acts on status.remote, so whoever can write it can delete in any team.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources
      - terdutdeadmanswitches
      - terdutescalationrules
      - terdutschedules
      - terdutteams
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "terdut-operator"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
rules:
  # patch is for finalizers.
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources
      - terdutdeadmanswitches
      - terdutescalationrules
      - terdutschedules
      - terdutteams
      - terdutserverbindings
      - terdutservers
      - terdutusers
    verbs: [get, list, watch, patch]
  - apiGroups: [terdut.ryuvia.com]
    resources:
      - terdutalertsources/status
      - terdutdeadmanswitches/status
      - terdutescalationrules/status
      - terdutschedules/status
      - terdutteams/status
      - terdutserverbindings/status
      - terdutservers/status
      - terdutusers/status
    verbs: [update]
  # To leave Terdut alone when an object goes only because its namespace or its CRD does.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - terdutalertsources.terdut.ryuvia.com
      - terdutdeadmanswitches.terdut.ryuvia.com
      - terdutescalationrules.terdut.ryuvia.com
      - terdutschedules.terdut.ryuvia.com
      - terdutteams.terdut.ryuvia.com
      - terdutserverbindings.terdut.ryuvia.com
      - terdutservers.terdut.ryuvia.com
      - terdutusers.terdut.ryuvia.com
    verbs: [get]
  # What an alert source generates, in its own namespace.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutdeadmanswitches]
    verbs: [create, update, delete]
  # To have Kubernetes keep what an orphaned source generated, where the operator has lost its right to that.
  - apiGroups: [terdut.ryuvia.com]
    resources: [terdutalertsources]
    verbs: [delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
# A RoleBinding to this lets a namespace have alert sources.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: terdut-operator-alert-sources
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [alertmanagerconfigs, prometheusrules]
    verbs: [list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "terdut-operator"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "terdut-operator"
subjects:
  - kind: ServiceAccount
    name: "terdut-operator"
    namespace: "terdut-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # API keys, certificates, headers and topics.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "terdut-operator"
subjects:
  - kind: ServiceAccount
    name: "terdut-operator"
    namespace: "terdut-system"
---
apiVersion: v1
kind: Service
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "terdut-operator"
  namespace: "terdut-system"
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: terdut-operator
      app.kubernetes.io/instance: "terdut-operator"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: terdut-operator
        app.kubernetes.io/instance: "terdut-operator"
    spec:
      serviceAccountName: "terdut-operator"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "terdut-operator:dev"
          imagePullPolicy: IfNotPresent
          args:
            - run
            # Even with one replica, since two pods overlap in a rollout.
            - --leader-elect
            - --listen=:8080
            - "--controller-name=terdut.ryuvia.com/operator"
            - --resync-interval=1m
            - --workers=8
            - --log-level=info
            - --log-format=json
            # Two arguments, so that kustomize can rename the role here too.
            - --alert-sources-role
            - terdut-operator-alert-sources
          env:
            # Go collects garbage harder as it nears the container's limit. Without a limit, this is the node's memory.
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 20m
              memory: 56Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
      # A standby is worth most on another node, but one node must do.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: terdut-operator
              app.kubernetes.io/instance: "terdut-operator"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: terdut-operator-bind
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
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
kind: ValidatingAdmissionPolicy
metadata:
  name: terdut-operator-expr
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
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
  name: terdut-operator-bind
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
spec:
  policyName: terdut-operator-bind
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: terdut-operator-expr
  labels:
    app.kubernetes.io/name: terdut-operator
    app.kubernetes.io/instance: "terdut-operator"
spec:
  policyName: terdut-operator-expr
  validationActions: [Deny]
