name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - name: Let bubblewrap make namespaces, for the sandbox's tests
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    env:
      # A test that needs the sandbox then fails without it, instead of skipping.
      CI: "true"
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
      - name: The sandbox's promises
        run: .ci/promises
      - name: All tests
        if: ${{ !cancelled() }}
        run: make test TESTFLAGS=-count=1
