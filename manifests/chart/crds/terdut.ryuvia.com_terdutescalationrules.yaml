---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutescalationrules.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutEscalationRule
    listKind: TerdutEscalationRuleList
    plural: terdutescalationrules
    shortNames:
    - tder
    singular: terdutescalationrule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Active")].status
      name: Active
      type: string
    - jsonPath: .spec.teamRef.name
      name: Team
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Active")].message
      name: Activity
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'TerdutEscalationRule is a team''s ladder: who is paged next
          while nobody answers. A team has one.'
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
            description: TerdutEscalationRuleSpec is the levels of a ladder, and what
              happens at its end.
            properties:
              deletionPolicy:
                default: Delete
                description: Whether deleting this object stores an empty ladder,
                  which is how Terdut has none.
                enum:
                - Delete
                - Orphan
                type: string
              fallbackTopic:
                description: A shared ntfy topic for when nobody else can be paged.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: 'must be a topic that ntfy accepts: up to 64 of A-Z, a-z,
                    0-9, - and _, and not a URL'
                  rule: self.trim().matches('^[-_A-Za-z0-9]{0,64}$')
              levels:
                description: The levels, from first to last.
                items:
                  description: Level is one rung of a ladder.
                  properties:
                    targets:
                      description: |-
                        Who is paged, all at once. A user whom the team's schedule has as away is left out on those days.
                        If that leaves nobody, the level pages NextOnCall instead.
                      items:
                        description: Target is someone to page.
                        properties:
                          type:
                            description: |-
                              OnCall is whoever holds the day in the team's schedule. NextOnCall is the next other person to
                              hold a day there who is not away today or, if there is none, whoever is on call. User is the one in username.
                            enum:
                            - OnCall
                            - NextOnCall
                            - User
                            type: string
                          username:
                            description: The user to page, when type is User.
                            maxLength: 512
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: must not be blank; give a name such as payments
                                or ada
                              rule: size(self) == 0 || self.matches('[^[:space:]]')
                        required:
                        - type
                        type: object
                        x-kubernetes-validations:
                        - message: 'must be {type: OnCall}, {type: NextOnCall}, or
                            {type: User, username: ada}'
                          rule: has(self.username) == (self.type == 'User')
                      maxItems: 50
                      type: array
                      x-kubernetes-validations:
                      - message: 'needs a target, such as {type: OnCall} or {type:
                          User, username: ada}'
                        rule: size(self) > 0
                    timeout:
                      description: How long to wait for an answer before the next
                        level, such as 5m.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration with a unit, in whole seconds
                          and above zero, such as 90s, 15m, 1h30m, 1.5h, 1d or 1w
                        rule: self.matches('[1-9]') && (self.matches('^([0-9]{1,3}w)?([0-9]{1,4}d)?([0-9]{1,5}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$')
                          || (self.matches('^([0-9]{1,5}([.][0-9]+)?[hms]|[0-9]{1,12}ms|[0-9]{1,15}[nuµ]s)+$')
                          && timestamp(0) + duration(self) == timestamp(duration(self).getSeconds())))
                  required:
                  - targets
                  - timeout
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-validations:
                - message: 'needs a level, such as {timeout: 5m, targets: [{type:
                    OnCall}]}'
                  rule: size(self) > 0
              repeatCount:
                default: 0
                description: How many more times the ladder is climbed after the first.
                format: int64
                maximum: 100
                minimum: 0
                type: integer
              suspend:
                description: |-
                  Stops all writes to Terdut for this object. It is still compared with the server, and
                  deleting it then leaves Terdut as it is.
                type: boolean
              teamRef:
                description: The team of the ladder. It may be changed to another
                  team of the same server.
                properties:
                  name:
                    description: The metadata.name of the TerdutTeam.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: must be the metadata.name of a TerdutTeam, such as
                        payments
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                  namespace:
                    description: |-
                      Its namespace; by default this object's own. A team in another namespace must list this one
                      in its allowedNamespaces.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
            required:
            - levels
            - teamRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: TerdutEscalationRuleStatus is what the operator knows of
              a ladder.
            properties:
              conditions:
                description: Ready is true when the server was read back and agrees.
                  Otherwise its message says what to do.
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
              duplicates:
                description: How many others of the same name Terdut has. They are
                  left alone.
                format: int64
                type: integer
              goneUsers:
                description: |-
                  Users of the spec who were found once and have since been removed from Terdut. Nobody whose
                  name differs only in letter case takes their place.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 10000
                type: array
              lastApplied:
                description: What the operator last applied.
                properties:
                  digest:
                    description: A digest of the ladder as Terdut held it.
                    maxLength: 64
                    type: string
                  nextOnCall:
                    description: The levels that have a NextOnCall target. They follow
                      the schedule even while the spec cannot be applied.
                    items:
                      description: NextOnCallLevel is a level of the ladder in Terdut
                        that has a NextOnCall target.
                      properties:
                        index:
                          description: Its place in the ladder, from 0.
                          format: int64
                          type: integer
                        others:
                          description: The user ids of its other targets, with 0 for
                            whoever is on call.
                          items:
                            format: int64
                            type: integer
                          maxItems: 50
                          type: array
                      required:
                      - index
                      type: object
                    maxItems: 20
                    type: array
                  pending:
                    description: Where earlier releases kept what is now in status.remote.pending.
                    maxLength: 64
                    type: string
                  shortened:
                    description: |-
                      The other levels that have left out someone who is away. That person is put back on their return,
                      even while the spec cannot be applied.
                    items:
                      description: ShortenedLevel is a level of the ladder in Terdut
                        that lacks someone who is away.
                      properties:
                        index:
                          description: Its place in the ladder, from 0.
                          format: int64
                          type: integer
                        targets:
                          description: The user ids of its targets when nobody is
                            away, with 0 for whoever is on call.
                          items:
                            format: int64
                            type: integer
                          maxItems: 50
                          type: array
                      required:
                      - index
                      - targets
                      type: object
                    maxItems: 20
                    type: array
                  usernames:
                    description: The users that it names, including any who are away.
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 1000
                    type: array
                type: object
              mismatch:
                description: A write that did not hold, and is not repeated for a
                  while.
                properties:
                  digest:
                    description: A digest of the write, and of the generation that
                      asked for it.
                    maxLength: 64
                    type: string
                  retryAt:
                    description: When it is tried again.
                    format: date-time
                    type: string
                required:
                - digest
                - retryAt
                type: object
              observedGeneration:
                default: -1
                description: The metadata.generation that the conditions describe;
                  -1 until the operator has seen the object.
                format: int64
                type: integer
              previous:
                description: |-
                  What is left in a team that teamRef led to before, or was taken over from a deleted object. It
                  goes, as deletionPolicy says, once this object is in place.
                items:
                  description: Record is all that a deletion needs to know of what
                    an object made in one place.
                  properties:
                    controllerName:
                      description: The controller name of that server.
                      maxLength: 253
                      type: string
                    createdAt:
                      description: Terdut's creation time, where the server gives
                        one.
                      maxLength: 64
                      type: string
                    days:
                      description: The days that a schedule filled there.
                      items:
                        description: Shift is a run of days that one person holds.
                        properties:
                          from:
                            description: The first day.
                            maxLength: 10
                            type: string
                          to:
                            description: The last day, inclusive.
                            maxLength: 10
                            type: string
                          username:
                            description: The username as Terdut spells it.
                            maxLength: 4096
                            type: string
                        required:
                        - from
                        - to
                        - username
                        type: object
                      maxItems: 4400
                      type: array
                    deleteAt:
                      description: When the deletion is due; absent until it has been
                        decided.
                      format: date-time
                      type: string
                    found:
                      description: |-
                        True if an edit of teamRef led the object to a resource that it has not had to change. The edit
                        may have been a mistake, so another edit of teamRef leaves that resource as it is.
                      type: boolean
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    inherited:
                      description: True for a key that a deleted alert source handed
                        over. It goes whatever this object's deletionPolicy is.
                      type: boolean
                    madeAt:
                      description: When the operator made it; absent if it was adopted.
                      maxLength: 64
                      type: string
                    name:
                      description: The name under which it was adopted or last written.
                      maxLength: 4096
                      type: string
                    others:
                      description: Further resources that were made there, such as
                        integrations that have been replaced.
                      items:
                        description: Identity tells one thing in Terdut from another
                          that was given the same id after a database reset.
                        properties:
                          createdAt:
                            description: Terdut's creation time, where the server
                              gives one.
                            maxLength: 64
                            type: string
                          id:
                            description: Terdut's id. Absent for a ladder and a schedule,
                              and while a create is unconfirmed.
                            format: int64
                            type: integer
                          name:
                            description: The name under which it was adopted or last
                              written.
                            maxLength: 4096
                            type: string
                        type: object
                      maxItems: 1010
                      type: array
                    pending:
                      description: While unconfirmed, a digest of what was sent in
                        a write whose outcome is unknown.
                      maxLength: 64
                      type: string
                    server:
                      description: The name of the TerdutServer.
                      maxLength: 253
                      type: string
                    team:
                      description: The team that holds it. Absent for a team, a user
                        and the server-wide schedule.
                      properties:
                        createdAt:
                          description: Terdut's creation time, where the server gives
                            one.
                          maxLength: 64
                          type: string
                        id:
                          description: Terdut's id. Absent for a ladder and a schedule,
                            and while a create is unconfirmed.
                          format: int64
                          type: integer
                        name:
                          description: The name under which it was adopted or last
                            written.
                          maxLength: 4096
                          type: string
                      type: object
                    unconfirmed:
                      description: |-
                        True until Terdut shows that a write has landed, or agrees with the spec. Until then this is
                        only an intent, and deleting the object leaves what was there before.
                      type: boolean
                  required:
                  - controllerName
                  - server
                  type: object
                maxItems: 64
                type: array
              remote:
                description: Where in Terdut this object is applied. It is stored
                  before the first write, and deletion acts on it.
                properties:
                  controllerName:
                    description: The controller name of that server.
                    maxLength: 253
                    type: string
                  createdAt:
                    description: Terdut's creation time, where the server gives one.
                    maxLength: 64
                    type: string
                  found:
                    description: |-
                      True if an edit of teamRef led the object to a resource that it has not had to change. The edit
                      may have been a mistake, so another edit of teamRef leaves that resource as it is.
                    type: boolean
                  id:
                    description: Terdut's id. Absent for a ladder and a schedule,
                      and while a create is unconfirmed.
                    format: int64
                    type: integer
                  madeAt:
                    description: When the operator made it; absent if it was adopted.
                    maxLength: 64
                    type: string
                  name:
                    description: The name under which it was adopted or last written.
                    maxLength: 4096
                    type: string
                  pending:
                    description: While unconfirmed, a digest of what was sent in a
                      write whose outcome is unknown.
                    maxLength: 64
                    type: string
                  server:
                    description: The name of the TerdutServer.
                    maxLength: 253
                    type: string
                  team:
                    description: The team that holds it. Absent for a team, a user
                      and the server-wide schedule.
                    properties:
                      createdAt:
                        description: Terdut's creation time, where the server gives
                          one.
                        maxLength: 64
                        type: string
                      id:
                        description: Terdut's id. Absent for a ladder and a schedule,
                          and while a create is unconfirmed.
                        format: int64
                        type: integer
                      name:
                        description: The name under which it was adopted or last written.
                        maxLength: 4096
                        type: string
                    type: object
                  unconfirmed:
                    description: |-
                      True until Terdut shows that a write has landed, or agrees with the spec. Until then this is
                      only an intent, and deleting the object leaves what was there before.
                    type: boolean
                required:
                - controllerName
                - server
                type: object
              unlisted:
                description: |-
                  What Terdut made for this object and then left out of its list. Nothing is created again while
                  remote is among these, and deleting the object deletes them all.
                items:
                  description: Identity tells one thing in Terdut from another that
                    was given the same id after a database reset.
                  properties:
                    createdAt:
                      description: Terdut's creation time, where the server gives
                        one.
                      maxLength: 64
                      type: string
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    name:
                      description: The name under which it was adopted or last written.
                      maxLength: 4096
                      type: string
                  type: object
                maxItems: 10
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
