name: Toolchain
description: Installs the Rust that RUSTUP_TOOLCHAIN names, and the release of Pulumi that tools/engine pins.

runs:
  using: composite
  steps:
    - shell: bash
      run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
    - id: pinned
      shell: bash
      run: |
        version=$(sed -n 's|.*github.com/pulumi/pulumi/pkg/v3 v\([0-9.]*\).*|\1|p' tools/engine/go.mod)
        echo "version=${version:?}" >>"$GITHUB_OUTPUT"
    - uses: pulumi/actions@v6
      with:
        pulumi-version: ${{ steps.pinned.outputs.version }}
