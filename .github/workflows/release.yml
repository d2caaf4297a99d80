name: release

on:
  push:
    tags: ["v*"]
  # Builds and tries the packages, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # A Linux binary needs the C library of the system that built it, so these are the oldest on offer.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - name: Check that the tag is the crate's version
        if: github.event_name == 'push'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: scripts/package
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist

  github:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: {path: dist, merge-multiple: true}
      - working-directory: dist
        run: |
          sha256sum asrs-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}

  # The action downloads the release, so it can be tried only now.
  action:
    needs: github
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - uses: ./
        with: {sites: ""}
      - run: asrs demo

  wheels:
    needs: action
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with: {path: dist, merge-multiple: true}
      - run: rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
