version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # A top-level folder imports only those before it. Tests may import any.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/rules
            - pkg: github.com/turnout-edge/turnout/clicks
            - pkg: github.com/turnout-edge/turnout/origin
            - pkg: github.com/turnout-edge/turnout/cache
            - pkg: github.com/turnout-edge/turnout/runtime
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        rules:
          list-mode: lax
          files: ["${base-path}/rules/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/clicks
            - pkg: github.com/turnout-edge/turnout/origin
            - pkg: github.com/turnout-edge/turnout/cache
            - pkg: github.com/turnout-edge/turnout/runtime
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        clicks:
          list-mode: lax
          files: ["${base-path}/clicks/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/origin
            - pkg: github.com/turnout-edge/turnout/cache
            - pkg: github.com/turnout-edge/turnout/runtime
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        origin:
          list-mode: lax
          files: ["${base-path}/origin/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/cache
            - pkg: github.com/turnout-edge/turnout/runtime
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        cache:
          list-mode: lax
          files: ["${base-path}/cache/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/runtime
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/console
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        console:
          list-mode: lax
          files: ["${base-path}/console/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/cmd
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        cmd:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/internal/testkit
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        testkit:
          list-mode: lax
          files: ["${base-path}/internal/testkit/**", "!$test"]
          deny:
            - pkg: github.com/turnout-edge/turnout/internal/e2e
        operations:
          list-mode: lax
          files: ["${base-path}/origin/service/**", "!$test"]
          deny:
            - {pkg: net/http, desc: the origin's operations know no protocol}
        pipeline:
          list-mode: lax
          files: ["${base-path}/runtime/*.go", "!${base-path}/runtime/fasthttp.go", "!$test"]
          deny:
            - {pkg: github.com/valyala/fasthttp, desc: a request's steps know no transport}
    gocritic:
      disabled-checks:
        - appendAssign # buffers are built in one slice and kept in another
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Tests run programs, read files and use seeded randomness by design.
      - path: _test\.go
        linters: [gosec, noctx]

formatters:
  enable:
    - gofmt
    - golines
  settings:
    golines:
      max-len: 120
      tab-len: 2
      chain-split-dots: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
