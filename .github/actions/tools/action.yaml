name: Tools
description: Installs the programs of the slow test tiers and of packaging into .tools.
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
    - uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - uses: actions/cache@v4
      with:
        path: |
          .tools/*
          !.tools/crds
        key: tools-${{ runner.os }}-${{ hashFiles('tools/**', 'scripts/install-tools.sh') }}
    - run: npm run tools
      shell: bash
