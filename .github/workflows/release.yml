# Tests on Linux, macOS and Windows, and builds an archive and a wheel for each.
# For a tag it also drafts a release that holds them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  licences:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          rust-version: ${{ env.RUSTUP_TOOLCHAIN }}
          arguments: --workspace --locked
          command: check licenses sources

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links against glibc 2.17, whichever version the runner has.
          - os: ubuntu-latest
            wheel-flags: --zig --compatibility manylinux2014
          - os: macos-latest
          # Otherwise pconv.exe needs the Visual C++ runtime to be installed.
          - os: windows-latest
            rust-flags: -C target-feature=+crt-static
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      RUSTFLAGS: ${{ matrix.rust-flags }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Rust, maturin and cargo-about
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          pip install "maturin[zig]" --constraint .ci/requirements.txt
          cargo install cargo-about --version 0.9.3 --features cli --locked

      - name: Test
        run: cargo test --workspace --locked --no-fail-fast

      - name: Build the wheel
        run: |
          cargo xtask notices
          maturin build --release --out target/dist ${{ matrix.wheel-flags }}
      - name: Install the wheel, and draw a profile with it
        run: |
          pip install --no-index --find-links target/dist pconv
          python -m cProfile -o target/calendar.pstats -m calendar
          pconv target/calendar.pstats -o target/calendar.png -o target/calendar.html
      # The runners have Node. The test of a notebook needs Chromium, and is left to .ci/run.
      - name: Test `pconv run` and the Python package, as the wheel has them
        run: |
          node --version
          pip install pytest pytest-xdist --constraint .ci/requirements.txt
          python -m pytest tests/python --ignore tests/python/test_notebook.py
      - name: Pack the wheel's binary into the archive
        run: cargo xtask dist --binary "$(python -c 'import shutil; print(shutil.which("pconv"), end="")')"

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: target/dist/pconv-*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [licences, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum pconv-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes pconv-* SHA256SUMS
