name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # Some tests build the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      # The version whose clippy the code is kept clean for.
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      - run: .ci/run

  oldest-rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # The `rust-version` of Cargo.toml.
      - run: rustup toolchain install 1.89.0 --profile minimal && cargo +1.89.0 check --locked

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The C library is linked in, so that the binaries run on any distribution.
          - { platform: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, static: true }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, static: true }
          - { platform: macos-aarch64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: macos-x86_64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: windows-x86_64, runner: windows-2022, target: x86_64-pc-windows-msvc, static: true }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: cargo test --locked
      # These tests need a Unix, and are empty on Windows.
      - run: cargo test --locked --package notary-tests --test e2e -- --skip client
      - run: cargo build --locked --release --target ${{ matrix.target }}
        env:
          RUSTFLAGS: ${{ matrix.static && '-Ctarget-feature=+crt-static' || '' }}
      - name: Start on musl and on glibc 2.26
        if: runner.os == 'Linux'
        run: |
          for image in alpine:3 amazonlinux:2; do
            docker run --rm -v "$PWD/target/${{ matrix.target }}/release:/mods" "$image" /mods/changes --version
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          if-no-files-found: error
          path: |
            target/${{ matrix.target }}/release/changes
            target/${{ matrix.target }}/release/receipts
            target/${{ matrix.target }}/release/scope-cop
            target/${{ matrix.target }}/release/*.exe

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, oldest-rust, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/binaries
      - name: Assemble the marketplace
        # Artifacts lose their run bits.
        run: chmod +x target/binaries/*/* && cargo xtask dist --binaries target/binaries
      - name: Publish the archive, if the tag matches its version
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: target/dist
        run: gh release create "$GITHUB_REF_NAME" --generate-notes "notary-${GITHUB_REF_NAME#v}.tar.gz" SHA256SUMS
      - name: Publish the dist branch, as one commit so that a clone holds no old binaries
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          git checkout --orphan dist
          git read-tree --empty
          git --work-tree target/dist/notary add --all --force
          git commit --message "Release $GITHUB_REF_NAME"
          git push --force origin dist
