# An example that runs as it is: fprint --registry testdata/registry/sources.yaml | coherent
version: 1

objects:
  kernel:
    description: the theories
    identity_key: id
  glossary:
    description: the terms, and their export to a spreadsheet
    identity_key: term

sources:
  - name: source
    object: kernel
    kind: jsonl
    config: {path: kernel.jsonl, output_schema: theory}

  # For a copy on another machine: {command: ssh, args: [host, fprint, kernel.db]}
  - name: staging
    object: kernel
    kind: command
    config: {command: fprint, args: [staging.jsonl], input_schema: theory}

  - name: production
    object: kernel
    kind: unreachable_placeholder
    config: {reason: cannot be probed from here}

  - name: terms
    object: glossary
    kind: json
    config: {path: glossary.json}

  - name: sheet
    object: glossary
    kind: csv
    config:
      path: glossary.csv
      rename: {用語: term, 意味: meaning}
