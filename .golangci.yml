version: "2"

run:
  timeout: 15m
  build-tags: [promtool]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errchkjson
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Imports run one way: cmd, operator, service, then client and apis.
      rules:
        below-operator:
          files: ["${base-path}/service/**", "${base-path}/client/**", "${base-path}/apis/**"]
          deny:
            - pkg: github.com/terdut-operator/terdut-operator/operator
              desc: only cmd/ imports operator/
            - pkg: github.com/spotahome/kooper
              desc: kooper stays in operator/
        below-service:
          files: ["${base-path}/client/**", "${base-path}/apis/**"]
          deny:
            - pkg: github.com/terdut-operator/terdut-operator/service
              desc: clients and types know nothing of the services
    errchkjson:
      check-error-free-encoding: false
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|F|TB)\.Skip
          msg: a test that cannot run must fail
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [comments, std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/terdut-operator/terdut-operator]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
