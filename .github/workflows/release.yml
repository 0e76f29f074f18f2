name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: Install the cross compilers
        run: |
          rustup update stable
          rustup target add x86_64-unknown-linux-musl aarch64-unknown-linux-gnu x86_64-pc-windows-gnu \
            wasm32-unknown-unknown
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends musl-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
            gcc-mingw-w64-x86-64-win32 binaryen
      - name: Build
        run: |
          for target in x86_64-unknown-linux-musl aarch64-unknown-linux-gnu x86_64-pc-windows-gnu web; do
            scripts/release "$target"
          done
          test "$(dist/x86_64-unknown-linux-musl/buildwhy --version)" = "buildwhy ${GITHUB_REF_NAME#v}"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            dist/*/*.tar.gz dist/*/*.whl dist/*/SHA256SUMS-* dist/*/buildwhy.exe \
            dist/web/index.html dist/web/LICENSE-THIRD-PARTY
