version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked Close and Remove. Files that we write are closed in safefile, which checks.
      - std-error-handling
    rules:
      # Only io.EOF itself ends an input. A lost connection wraps it, and errors.Is would take that for the end.
      - linters: [errorlint]
        source: 'io\.EOF'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [seedpipe]
