---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutserverbindings.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutServerBinding
    listKind: TerdutServerBindingList
    plural: terdutserverbindings
    shortNames:
    - tdsb
    singular: terdutserverbinding
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.serverRef.name
      name: Server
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
          TerdutServerBinding lets the TerdutTeams of its namespace use a server. If it is removed, the
          operator stops managing those teams, and deletes nothing.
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
            default: {}
            description: |-
              TerdutServerBindingSpec names a server, and the teams on it that the namespace may use. With neither
              teamNames nor teamIDs, the namespace may use any team, and the server-wide schedule.
            properties:
              serverRef:
                default:
                  name: default
                description: The server that the namespace may use. Immutable once
                  that server has been found.
                properties:
                  name:
                    default: default
                    description: The name of the TerdutServer.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
              teamIDs:
                description: The ids that a TerdutTeam in this namespace may give
                  as its teamID.
                items:
                  format: int64
                  minimum: 1
                  type: integer
                maxItems: 256
                type: array
                x-kubernetes-validations:
                - message: must hold an id, such as [7]; leave it out to allow any
                    team
                  rule: size(self) > 0
              teamNames:
                description: The team names that a TerdutTeam in this namespace may
                  have. `*` stands for any text, as in pay-*.
                items:
                  description: Name is the name of something in Terdut, in any script.
                    Space around it is dropped.
                  maxLength: 512
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: must not be blank; give a name such as payments or ada
                    rule: size(self) == 0 || self.matches('[^[:space:]]')
                maxItems: 256
                type: array
                x-kubernetes-validations:
                - message: must name a team, such as [payments]; leave it out to allow
                    any team
                  rule: size(self) > 0
            type: object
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
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.serverRef
          message: serverRef is immutable once the binding is bound; create a new
            object instead
          rule: '!has(oldSelf.status) || !has(oldSelf.status.conditions) || !oldSelf.status.conditions.exists(c,
            c.type == ''Bound'' && c.status == ''True'') || self.spec.serverRef ==
            oldSelf.spec.serverRef'
    served: true
    storage: true
    subresources:
      status: {}
