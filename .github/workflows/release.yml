# Builds and tries the packages of every platform. A tag such as v0.1.0 also gets a draft release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python scripts/package dist

      - name: Use the packages
        if: runner.os != 'Windows'
        run: scripts/test-packages dist

      - name: Use the packages on Windows
        if: runner.os == 'Windows'
        working-directory: ${{ runner.temp }}
        run: |
          mkdir "a user"
          cd "a user"
          cp -r "$GITHUB_WORKSPACE/dist" vendor
          cp "$GITHUB_WORKSPACE/schema/app-server/contract.json" .
          npm init --yes
          npm install --offline --save-dev ./vendor/wiredrift*.tgz
          python -m pip install --no-index --find-links vendor wiredrift
          npx wiredrift init contract.json
          npx wiredrift generate
          git init --quiet --initial-branch main
          git add contract.json wiredrift.toml
          git -c user.name=test -c user.email=test@example.invalid commit --quiet --message "Add the schema"
          wiredrift check
          wiredrift breaking

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built

      # Every platform packs the same wiredrift-VERSION.tgz, but only Unix can mark its launcher as executable.
      - name: Collect the packages
        run: |
          mkdir dist
          cp built/*/*.whl built/*/wiredrift-[a-z]*.tgz dist
          cp "built/ubuntu-24.04/wiredrift-${GITHUB_REF_NAME#v}.tgz" dist ||
            { echo "::error::the tag must be v and the version in Cargo.toml"; exit 1; }
          cd dist && sha256sum wiredrift* > SHA256SUMS

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "wiredrift $GITHUB_REF_NAME"
