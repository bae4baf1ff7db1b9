name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # What `.ci/run` checks of the Rust code, but for the corpus, which is no part of the repository.
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: tools/engine/go.mod
          cache-dependency-path: tools/*/go.sum
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v2
      - uses: ./.github/actions/toolchain
      - run: sudo apt-get update && sudo apt-get install --yes bubblewrap docker-registry gdb skopeo umoci
      # The tests start registries of their own, and run images in a user namespace.
      - run: sudo systemctl stop docker-registry && sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo xtask circles
      - run: cargo xtask test
      - run: cargo xtask conformance
      - run: cargo xtask promises --check
      - run: cargo xtask proto --check
      - run: cargo xtask package --no-verify

  # Installs the product in both ways, and deploys with it, on each system that it is released for.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: cargo clippy --workspace --locked -- -D warnings
      - run: cargo xtask install-check --profile dev
