name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        script: [run, api, other-hosts, packages --git]
    name: .ci/${{ matrix.script }}
    runs-on: ubuntu-latest
    # The scripts install Debian's packages.
    container: rust:1.95.0-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          # .ci/api needs the commit of the last release.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install what the scripts expect
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends python3-pip
          rustup component add clippy rustfmt
      - run: .ci/${{ matrix.script }}
