version: "2"

run:
  build-tags: [interop]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point one way: cmd, lua, agent, tools, permissions, internal.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          deny: [{pkg: agentrc/permissions}, {pkg: agentrc/tools}, {pkg: agentrc/agent}, {pkg: agentrc/lua}, {pkg: agentrc/cmd}]
        permissions:
          files: ["${base-path}/permissions/**"]
          deny: [{pkg: agentrc/tools}, {pkg: agentrc/agent}, {pkg: agentrc/lua}, {pkg: agentrc/cmd}]
        tools:
          files: ["${base-path}/tools/**"]
          deny: [{pkg: agentrc/agent}, {pkg: agentrc/lua}, {pkg: agentrc/cmd}]
        agent:
          files: ["${base-path}/agent/**"]
          deny: [{pkg: agentrc/lua}, {pkg: agentrc/cmd}, {pkg: github.com/yuin/gopher-lua}]
        lua:
          files: ["${base-path}/lua/**"]
          deny: [{pkg: agentrc/cmd}]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Chdir|Getwd|Setenv|Unsetenv|Getenv|LookupEnv|Environ|Exit|Stdin|Stdout|Stderr)$
          msg: only cmd touches the process's own state, since several agents may share a process
        - pattern: ^exec\.Command(Context)?$
          msg: start processes through internal/proc, which keeps credentials from them
    gocritic:
      disabled-checks: [captLocal] # L is what Lua code everywhere calls its state
    errcheck:
      exclude-functions:
        - (*github.com/gofrs/flock.Flock).Close
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (^cmd/|^internal/proc/|_test\.go$)
        linters: [forbidigo]
      - path: _test\.go$
        linters: [misspell] # they misspell on purpose
      - path: _test\.go$
        linters: [lll] # a table's row reads best on one line
      - source: 'jsonschema:"'
        linters: [lll] # a struct tag cannot be split

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [agentrc]
