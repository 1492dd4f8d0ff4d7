name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 35
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the release gate needs the tags
      - uses: mamba-org/setup-micromamba@v3
      # Codex's sandbox needs user namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - if: github.ref_type == 'tag'
        run: cargo test --locked --test real -- --ignored

  platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --locked --no-fail-fast
      - run: scripts/smoke target/debug/piton
        if: ${{ !cancelled() }}

  secrets:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Scan the pushed commits
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          # A new branch or tag has no earlier state, so all of its history is scanned.
          git cat-file -e "$BASE^{commit}" && range=$BASE..HEAD || range=HEAD
          docker run --rm --volume "$PWD:/repository:ro" ghcr.io/gitleaks/gitleaks:v8.24.3 \
            git --redact --verbose --log-opts "$range" /repository
