---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutservers.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutServer
    listKind: TerdutServerList
    plural: terdutservers
    shortNames:
    - tds
    singular: terdutserver
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          TerdutServer says how to reach a Terdut server that already exists. While an object with the
          deletionPolicy Delete uses it, deleting a TerdutServer waits with the reason InUse, and the server
          goes on working.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: TerdutServerSpec is the address of a server and the key to
              it.
            properties:
              apiKeySecretRef:
                description: The Secret that holds the API key, in the operator's
                  namespace.
                properties:
                  key:
                    default: api-key
                    description: The key in the Secret's data.
                    maxLength: 253
                    minLength: 1
                    type: string
                  name:
                    description: The name of the Secret.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              caPEM:
                description: Certificates to trust in addition to the system's, in
                  PEM form.
                maxLength: 65536
                type: string
                x-kubernetes-validations:
                - message: 'must be PEM text, not base64: it starts with -----BEGIN
                    CERTIFICATE-----'
                  rule: self == '' || self.contains('-----BEGIN CERTIFICATE-----')
              certSecretRef:
                description: |-
                  A Secret with certificates, in the operator's namespace. Its ca.crt is trusted in addition to caPEM.
                  Its tls.crt and tls.key are a client certificate. The Secret may have either or both.
                properties:
                  name:
                    description: The name of the Secret.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              clusterName:
                description: |-
                  A name for this cluster, such as prod-eu, for when several clusters share one Terdut. It is put
                  before the default names of switches and the names of integrations, and heartbeats get it as a
                  label. It can be added later, but cannot be changed once set.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: must be letters, digits, '-', '_' and '.', such as prod-eu
                  rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
              controllerName:
                default: terdut.ryuvia.com/operator
                description: |-
                  Which operator handles this server and the objects that use it: the one that runs with this
                  --controller-name. Immutable.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: controllerName is immutable; create a new object instead
                  rule: self == oldSelf
              endpoint:
                description: The server's URL, which may have a path prefix, such
                  as https://terdut.example.com.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be an http or https URL without a password or a query,
                    such as https://terdut.example.com
                  rule: self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?[[:space:]]*$')
              headersSecretRef:
                description: |-
                  A Secret with HTTP headers for a proxy in front of Terdut, in the operator's namespace. Each key is
                  the name of a header to send with every request. There may be up to 32.
                properties:
                  name:
                    description: The name of the Secret.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              webhookEndpoint:
                description: |-
                  The URL at which Alertmanager reaches Terdut, if it differs from endpoint. Changing it updates the
                  URLs in the alert sources' Secrets. The webhook keys stay the same.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be an http or https URL without a password or a query,
                    such as https://terdut.example.com
                  rule: self.matches('^https?://[^/?#@[:space:]]+(/[^?#[:space:]]*)?[[:space:]]*$')
            required:
            - apiKeySecretRef
            - endpoint
            type: object
            x-kubernetes-validations:
            - fieldPath: .clusterName
              message: clusterName is immutable once it is set; create a new object
                instead
              rule: '!has(oldSelf.clusterName) || has(self.clusterName) && self.clusterName
                == oldSelf.clusterName'
          status:
            default:
              observedGeneration: -1
            description: Status is the part of the status that every kind has.
            properties:
              conditions:
                description: |-
                  Ready is true when Terdut was read back and agrees with the spec. Otherwise its message says what to
                  do, and either Reconciling is true (the object may become Ready by itself) or Stalled is (a person
                  has to act). Active, on the kinds that have it, says whether a page or a heartbeat would get
                  through.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                default: -1
                description: |-
                  The metadata.generation that the conditions describe. It is -1 until the operator has seen the
                  object.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
