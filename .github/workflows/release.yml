name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The repository holds none of AWS's descriptions. One download gives every platform the same ones.
  descriptions:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - run: |
          curl --fail --silent --show-error --retry 3 --remote-name \
            https://schema.cloudformation.us-east-1.amazonaws.com/CloudformationSchema.zip
          sha256sum CloudformationSchema.zip
      - uses: actions/upload-artifact@v4
        with:
          name: descriptions
          path: CloudformationSchema.zip
          if-no-files-found: error

  build:
    needs: descriptions
    strategy:
      matrix:
        include:
          # Static, because the CLIs' own container images are Alpine, which has no glibc.
          - { platform: linux_amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux_arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin_amd64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin_arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: windows_amd64, runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { platform: windows_arm64, runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      AWS_LC_SYS_PREBUILT_NASM: "1"
      AWSCC_DESCRIPTIONS: CloudformationSchema.zip
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: descriptions
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        name: Need no Visual C++ runtime
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >> "$GITHUB_ENV"
      - run: cargo build --release --locked --package terraform-provider-awscc --target "$TARGET"
      - name: Check that the binary runs, and has the tag's version
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          program="target/$TARGET/release/terraform-provider-awscc$SUFFIX"
          test "$("$program" --version)" = "terraform-provider-awscc ${GITHUB_REF_NAME#v}"
          cp "$program" program
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: program
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/download-artifact@v5
        with:
          pattern: "*_*" # the platforms, and not the descriptions
          path: built
      - run: |
          for folder in built/*; do
            cargo xtask dist --binary "$folder/program" --platform "${folder#built/}"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist/terraform-provider-awscc_*
          if-no-files-found: error

  # This job compiles nothing, so no dependency's build script runs beside the signing key.
  publish:
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - name: Sign the checksums
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          sums="terraform-provider-awscc_${GITHUB_REF_NAME#v}_SHA256SUMS"
          sha256sum --check "$sums"
          gpg --batch --import <<< "$GPG_PRIVATE_KEY"
          gpg --batch --pinentry-mode loopback --passphrase-fd 0 --detach-sign "$sums" <<< "$GPG_PASSPHRASE"
          gpg --verify "$sums.sig" "$sums"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes terraform-provider-awscc_*
