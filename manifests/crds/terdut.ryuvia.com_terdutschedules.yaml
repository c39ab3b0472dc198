---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: terdutschedules.terdut.ryuvia.com
spec:
  group: terdut.ryuvia.com
  names:
    categories:
    - terdut
    kind: TerdutSchedule
    listKind: TerdutScheduleList
    plural: terdutschedules
    shortNames:
    - tdsch
    singular: terdutschedule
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
    - jsonPath: .status.onCall
      name: On-Call
      type: string
    - jsonPath: .status.next
      name: Next
      type: string
    - jsonPath: .status.nextFrom
      name: From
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
        description: |-
          TerdutSchedule keeps a rotation filled in Terdut. One person is on call each day, and days change at
          midnight UTC. A team can have only one schedule.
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
            description: TerdutScheduleSpec is who takes turns, from when, and for
              how long.
            properties:
              away:
                default: []
                description: |-
                  Holidays and other absences. Each of the person's days, today included, goes to the next in turn who
                  is not away. No other day moves. The team's escalation ladder leaves the person out too.
                items:
                  description: Absence is a run of days on which one person is not
                    to be on call.
                  properties:
                    from:
                      description: The first day.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    to:
                      description: The last day, inclusive.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    username:
                      description: Who is away.
                      maxLength: 512
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: must not be blank; give a name such as payments or
                          ada
                        rule: size(self) == 0 || self.matches('[^[:space:]]')
                  required:
                  - from
                  - to
                  - username
                  type: object
                  x-kubernetes-validations:
                  - message: 'from must not be after to, as in {from: 2027-01-10,
                      to: 2027-01-12}'
                    rule: self.from.substring(0, 10) <= self.to.substring(0, 10)
                maxItems: 200
                type: array
              deletionPolicy:
                default: Delete
                description: |-
                  What deleting this object does in Terdut. Delete clears the days after today that the operator
                  wrote. Orphan leaves all days, and they run out at the horizon.
                enum:
                - Delete
                - Orphan
                type: string
              horizonDays:
                default: 60
                description: |-
                  How many days are kept filled in Terdut, counting today. If the operator stops, someone is on call
                  for this long.
                format: int64
                maximum: 366
                minimum: 1
                type: integer
              layers:
                default: []
                description: |-
                  Rotations that take over from a date on, or on some days of the week. They move no other day. If
                  several layers cover a day, a layer with days wins over one without. Next, the later from wins, and
                  then the later place in this list. A day that no layer covers goes to spec.users.
                items:
                  description: Layer is a rotation that takes over some of a schedule's
                    days.
                  properties:
                    countOwnDays:
                      description: |-
                        Counts only the layer's own days towards a shift, instead of every calendar day. For example, take a
                        layer with the days Mon to Fri. With this set, a shiftDays of 5 is one working week, and with a
                        shiftDays of 1, Monday goes to the person after Friday's.
                      type: boolean
                    days:
                      description: The days of the week that the layer covers, in
                        UTC, such as [Sat, Sun]; by default all.
                      items:
                        description: 'Weekday is a day of the week: its English name
                          or at least three letters of it, in any letter case.'
                        maxLength: 9
                        type: string
                        x-kubernetes-validations:
                        - message: must be a day of the week, such as Sat or saturday
                          rule: size(self) >= 3 && ['monday', 'tuesday', 'wednesday',
                            'thursday', 'friday', 'saturday', 'sunday'].exists(name,
                            name.startsWith(self.lowerAscii()))
                      maxItems: 7
                      type: array
                      x-kubernetes-validations:
                      - message: must name a day, such as [Sat, Sun]; leave it out
                          for every day
                        rule: size(self) > 0
                    from:
                      description: |-
                        The first day, in UTC. The first of the layer's users starts a shift on it, so choose a day of
                        hand-over.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    shiftDays:
                      description: How many days each shift lasts; by default the
                        schedule's shiftDays.
                      format: int64
                      maximum: 366
                      minimum: 1
                      type: integer
                    to:
                      description: The last day, inclusive. By default the layer has
                        no end.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    users:
                      description: The people who take shifts, in turn.
                      items:
                        description: Name is the name of something in Terdut, in any
                          script. Space around it is dropped.
                        maxLength: 512
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: must not be blank; give a name such as payments
                            or ada
                          rule: size(self) == 0 || self.matches('[^[:space:]]')
                      maxItems: 100
                      type: array
                      x-kubernetes-validations:
                      - message: needs someone to be on call, such as [ada, grace]
                        rule: size(self) > 0
                  required:
                  - from
                  - users
                  type: object
                  x-kubernetes-validations:
                  - message: 'from must not be after to, as in {from: 2027-01-10,
                      to: 2027-01-12}'
                    rule: '!has(self.to) || self.from.substring(0, 10) <= self.to.substring(0,
                      10)'
                maxItems: 50
                type: array
              overrides:
                default: []
                description: |-
                  Days that go to a named person, whatever the layers, the absences and any swap in Terdut say. If two
                  overrides cover a day, the later in this list wins.
                items:
                  description: Override gives a run of days to one person.
                  properties:
                    from:
                      description: The first day.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    to:
                      description: The last day, inclusive.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a day that exists, such as 2027-01-04
                        rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
                    username:
                      description: Who takes the days.
                      maxLength: 512
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: must not be blank; give a name such as payments or
                          ada
                        rule: size(self) == 0 || self.matches('[^[:space:]]')
                  required:
                  - from
                  - to
                  - username
                  type: object
                  x-kubernetes-validations:
                  - message: 'from must not be after to, as in {from: 2027-01-10,
                      to: 2027-01-12}'
                    rule: self.from.substring(0, 10) <= self.to.substring(0, 10)
                maxItems: 200
                type: array
              serverRef:
                description: |-
                  For the server-wide schedule, give this instead of teamRef. The namespace needs a
                  TerdutServerBinding that has neither teamNames nor teamIDs. Immutable once applied.
                properties:
                  name:
                    description: The name of the TerdutServer.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              shiftDays:
                default: 7
                description: How many days each shift lasts.
                format: int64
                maximum: 366
                minimum: 1
                type: integer
              startDate:
                description: |-
                  The first day of the first user's shift, in UTC, such as "2027-01-04". It may be in the past or the
                  future. With shifts of 7 days, every hand-over is on this day of the week.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a day that exists, such as 2027-01-04
                  rule: self.matches('^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T00:00:00Z)?$')
              suspend:
                description: |-
                  Stops all writes to Terdut for this object, so the filled days run out. The Ready condition still
                  says what would change. Deleting a suspended object leaves Terdut as it is.
                type: boolean
              swapPolicy:
                default: Keep
                description: |-
                  What becomes of a day that was swapped by hand in Terdut. Keep leaves the swap. Revert gives the day
                  back to the rotation, unless the day is today.
                enum:
                - Keep
                - Revert
                type: string
              teamRef:
                description: The team of the schedule. It may be changed to another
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
                      The namespace of the TerdutTeam; by default that of this object. A TerdutTeam in another namespace
                      must have this object's namespace in its allowedNamespaces.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
              users:
                description: |-
                  The usernames of the people who take shifts, in turn. A name may be listed twice. Editing this list
                  moves the shifts from tomorrow on. To change the rotation from a chosen date, add a layer instead.
                items:
                  description: Name is the name of something in Terdut, in any script.
                    Space around it is dropped.
                  maxLength: 512
                  minLength: 1
                  type: string
                  x-kubernetes-validations:
                  - message: must not be blank; give a name such as payments or ada
                    rule: size(self) == 0 || self.matches('[^[:space:]]')
                maxItems: 100
                type: array
                x-kubernetes-validations:
                - message: needs someone to be on call, such as [ada, grace]
                  rule: size(self) > 0
            required:
            - startDate
            - users
            type: object
            x-kubernetes-validations:
            - message: 'give either teamRef, such as {name: payments}, or serverRef
                for the server-wide schedule'
              optionalOldSelf: true
              rule: has(self.teamRef) != has(self.serverRef) || (oldSelf.hasValue()
                && has(oldSelf.value().teamRef) == has(oldSelf.value().serverRef))
          status:
            default:
              observedGeneration: -1
            description: TerdutScheduleStatus is what the operator knows of a schedule.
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
              duplicates:
                description: How many other resources in Terdut have the same name.
                  The operator leaves them alone.
                format: int64
                type: integer
              filledUntil:
                description: |-
                  The last day before the first gap, counting from today. If startDate is still to come, it counts
                  from then.
                maxLength: 10
                type: string
              goneUsers:
                description: |-
                  Users whom the spec names, and who have been deleted from Terdut since. They are remembered so that
                  a user Ada never takes the place of a deleted ada.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 10000
                type: array
              keptDays:
                description: The days that were swapped by hand in Terdut, and that
                  the operator keeps.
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
                maxItems: 366
                type: array
              lastApplied:
                description: What the operator last applied.
                properties:
                  pending:
                    description: Days that were being written, and have not been read
                      back.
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
                    maxItems: 4000
                    type: array
                  provisionalDay:
                    description: |-
                      Today's date, if a substitute is on call today. The day goes back to the person whose turn it is as
                      soon as they can take it.
                    maxLength: 10
                    type: string
                  rotationDigest:
                    description: A digest of the spec's users, startDate and shiftDays,
                      by which an edit of them is noticed.
                    maxLength: 64
                    type: string
                  shiftDays:
                    description: The spec's shiftDays.
                    format: int64
                    type: integer
                  shifts:
                    description: Who the plan gave each day to.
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
                    maxItems: 400
                    type: array
                  unwritten:
                    description: |-
                      The days in shifts that the operator did not write, for example because someone had filled them in
                      by hand. The operator never clears these days.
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
                    maxItems: 400
                    type: array
                  users:
                    description: The people in the layers that still have days to
                      come.
                    items:
                      maxLength: 4096
                      type: string
                    maxItems: 5100
                    type: array
                type: object
              mismatch:
                description: A write that Terdut accepted and then did not show. The
                  operator waits before it tries again.
                properties:
                  digest:
                    description: A digest of the write, and of the generation that
                      asked for it.
                    maxLength: 64
                    type: string
                  retryAt:
                    description: When the write is tried again.
                    format: date-time
                    type: string
                required:
                - digest
                - retryAt
                type: object
              next:
                description: Who is on call next, after today's person.
                maxLength: 4096
                type: string
              nextFrom:
                description: The first day of the person in next.
                maxLength: 10
                type: string
              observedGeneration:
                default: -1
                description: |-
                  The metadata.generation that the conditions describe. It is -1 until the operator has seen the
                  object.
                format: int64
                type: integer
              onCall:
                description: Who is on call today in Terdut.
                maxLength: 4096
                type: string
              onCallDoubt:
                description: Set if the person on call today is away or has left.
                  The value is "is away" or "has left".
                maxLength: 64
                type: string
              previous:
                description: |-
                  Resources that this object is replacing: those in the team that teamRef named before, and those that
                  a deleted object passed on. Once the new resource is in place, deletionPolicy decides whether they
                  are deleted.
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
                      description: The days that a schedule wrote in that team.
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
                      description: When the resource is to be deleted. Absent until
                        its replacement is in place.
                      format: date-time
                      type: string
                    found:
                      description: |-
                        True if teamRef was edited, and the new team already had a resource that agrees with the spec. The
                        edit may have been a mistake, so another edit of teamRef does not delete that resource.
                      type: boolean
                    id:
                      description: Terdut's id. Absent for a ladder and a schedule,
                        and while a create is unconfirmed.
                      format: int64
                      type: integer
                    inherited:
                      description: |-
                        True for an integration that a deleted alert source passed on. The integration is deleted once this
                        source works, whatever this source's deletionPolicy is.
                      type: boolean
                    madeAt:
                      description: When the operator created the resource. Absent
                        if the resource was adopted.
                      maxLength: 64
                      type: string
                    name:
                      description: The name under which the resource was adopted or
                        last written.
                      maxLength: 4096
                      type: string
                    others:
                      description: |-
                        Further resources that the object created in that team, such as integrations that have been
                        replaced.
                      items:
                        description: |-
                          Identity tells one resource in Terdut from another that was given the same id after a database
                          reset.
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
                            description: The name under which the resource was adopted
                              or last written.
                            maxLength: 4096
                            type: string
                        type: object
                      maxItems: 1010
                      type: array
                    pending:
                      description: |-
                        A digest of a write whose reply has not come. If Terdut shows what was sent, the record is
                        confirmed.
                      maxLength: 64
                      type: string
                    server:
                      description: The name of the TerdutServer.
                      maxLength: 253
                      type: string
                    team:
                      description: The team that the resource is in. Absent for a
                        team, a user and the server-wide schedule.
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
                          description: The name under which the resource was adopted
                            or last written.
                          maxLength: 4096
                          type: string
                      type: object
                    unconfirmed:
                      description: |-
                        True until Terdut shows that a write has landed, or already agrees with the spec. While this is
                        true, deleting the object does not delete a resource that was there before.
                      type: boolean
                  required:
                  - controllerName
                  - server
                  type: object
                maxItems: 64
                type: array
              remote:
                description: |-
                  Where this object's resource is in Terdut. The operator stores this record before its first write.
                  Deleting the object deletes only what is recorded here and in previous.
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
                      True if teamRef was edited, and the new team already had a resource that agrees with the spec. The
                      edit may have been a mistake, so another edit of teamRef does not delete that resource.
                    type: boolean
                  id:
                    description: Terdut's id. Absent for a ladder and a schedule,
                      and while a create is unconfirmed.
                    format: int64
                    type: integer
                  madeAt:
                    description: When the operator created the resource. Absent if
                      the resource was adopted.
                    maxLength: 64
                    type: string
                  name:
                    description: The name under which the resource was adopted or
                      last written.
                    maxLength: 4096
                    type: string
                  pending:
                    description: |-
                      A digest of a write whose reply has not come. If Terdut shows what was sent, the record is
                      confirmed.
                    maxLength: 64
                    type: string
                  server:
                    description: The name of the TerdutServer.
                    maxLength: 253
                    type: string
                  team:
                    description: The team that the resource is in. Absent for a team,
                      a user and the server-wide schedule.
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
                        description: The name under which the resource was adopted
                          or last written.
                        maxLength: 4096
                        type: string
                    type: object
                  unconfirmed:
                    description: |-
                      True until Terdut shows that a write has landed, or already agrees with the spec. While this is
                      true, deleting the object does not delete a resource that was there before.
                    type: boolean
                required:
                - controllerName
                - server
                type: object
              unlisted:
                description: |-
                  Resources that Terdut created for this object and then left out of its list. While the resource in
                  remote is one of them, no other is created. Deleting the object deletes them all.
                items:
                  description: |-
                    Identity tells one resource in Terdut from another that was given the same id after a database
                    reset.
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
                      description: The name under which the resource was adopted or
                        last written.
                      maxLength: 4096
                      type: string
                  type: object
                maxItems: 10
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.serverRef
          message: serverRef is immutable once the object is applied; create a new
            object instead
          rule: '!has(oldSelf.status) || !has(oldSelf.status.remote) || has(self.spec.serverRef)
            == has(oldSelf.spec.serverRef) && (!has(self.spec.serverRef) || (has(self.spec.serverRef.name)
            ? self.spec.serverRef.name : ''default'') == (has(oldSelf.spec.serverRef.name)
            ? oldSelf.spec.serverRef.name : ''default''))'
    served: true
    storage: true
    subresources:
      status: {}
