# A tag such as v0.1.0 makes a draft release with an archive for each system. The engine looks for
# the archives under that tag, and so does cargo-binstall.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        # A Linux executable needs a glibc as new as that of the machine that built it.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - name: Require that the tag is the crates' version
        run: |
          id=$(cargo pkgid --locked pulumi-rs-host)
          test "v${id##*@}" = "$GITHUB_REF_NAME"
      - run: cargo xtask dist
      - run: cargo xtask install-check
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  draft:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." ./*.tar.gz SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
