name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  gates:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-latest }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-aarch64, runner: macos-latest }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: windows-x86_64, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: scripts/executable ${{ matrix.platform }}
      - run: scripts/smoke target/executables/piton*
      - run: target/executables/build-targets* check
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: target/executables/*

  publish:
    needs: [gates, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          path: target/executables
          merge-multiple: true
      - name: The tag is the plugin's version
        run: test "v$(jq -r .version plugin-src/.claude-plugin/plugin.json)" = "$GITHUB_REF_NAME"
      - run: cargo run --locked --bin build-targets -- release --executable target/executables --out target/release-files
      - name: Tag each release branch, so that a version can be pinned
        run: git for-each-ref --format='%(refname:short)' 'refs/heads/release*' | xargs -I % git tag "%-$GITHUB_REF_NAME" %
      - run: git push origin 'refs/heads/release*' "refs/tags/release*-$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md target/release-files/*
        env:
          GH_TOKEN: ${{ github.token }}
