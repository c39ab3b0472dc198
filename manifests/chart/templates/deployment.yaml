{{- include "terdut.checkFlags" . -}}
{{- include "terdut.checkLabels" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "terdut.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "terdut.selector" . | nindent 8 }}
        {{- with merge (dict) (.Values.podLabels | default dict) (.Values.commonLabels | default dict) }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "terdut.serviceAccount" . }}
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "terdut.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            # Even with one replica, since two pods overlap in a rollout.
            - --leader-elect
            - --listen=:8080
            - {{ print "--controller-name=" .Values.controllerName | quote }}
            - --resync-interval={{ .Values.resyncInterval }}
            - --workers={{ .Values.workers }}
            - --log-level={{ .Values.logLevel }}
            - --log-format={{ .Values.logFormat }}
            # Two arguments, so that kustomize can rename the role here too.
            - --alert-sources-role
            - {{ include "terdut.name" . }}-alert-sources
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- $limitIsGiven := false }}
            {{- range .Values.env }}
            {{- $limitIsGiven = or $limitIsGiven (eq .name "GOMEMLIMIT") }}
            {{- list . | toYaml | nindent 12 }}
            {{- end }}
            {{- if not $limitIsGiven }}
            # Go collects garbage harder as it nears the container's limit. Without a limit, this is the node's memory.
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            {{- end }}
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
            {{- toYaml .Values.resources | nindent 12 }}
          {{- with .Values.securityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      # A standby is worth most on another node, but one node must do.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "terdut.selector" . | nindent 14 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
spec:
  # Unlike minAvailable, this lets a node with the only replica be drained.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "terdut.selector" . | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "terdut.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "terdut.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
