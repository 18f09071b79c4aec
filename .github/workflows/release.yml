# A tag such as v0.2.0 builds, tests and publishes every package. The logic is in scripts/release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash -el {0}

jobs:
  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release notes "$GITHUB_REF_NAME"
      - run: scripts/build
      - uses: actions/upload-artifact@v4
        with: { name: site, path: dist, include-hidden-files: true }

  program:
    needs: site
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - uses: actions/download-artifact@v4
        with: { name: site, path: dist }
      # The public test files are not in the repository, and with CI set their tests would fail and not be skipped.
      - run: CI=false scripts/release build
      - uses: actions/upload-artifact@v4
        with: { name: "packages-${{ matrix.system }}", path: target/packages }

  publish:
    needs: program
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      pages: write
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      # One at a time, since each system has also written the launcher, the site and server.json.
      - uses: actions/download-artifact@v4
        with: { pattern: packages-*, path: target/systems }
      - run: mkdir target/packages && for folder in target/systems/packages-{windows,macos,ubuntu}*; do cp "$folder"/* target/packages/; done
      - name: Get the MCP registry's tool
        run: gh release download --repo modelcontextprotocol/registry --pattern 'mcp-publisher_linux_amd64.tar.gz' --output - | sudo tar -xz -C /usr/local/bin mcp-publisher
        env: { GH_TOKEN: "${{ github.token }}" }
      - run: npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN" && scripts/release publish "$GITHUB_REF_NAME"
        env: { GH_TOKEN: "${{ github.token }}", NPM_TOKEN: "${{ secrets.NPM_TOKEN }}" }
      - uses: actions/download-artifact@v4
        with: { name: site, path: dist }
      - uses: actions/upload-pages-artifact@v4
        with: { path: dist }
      - uses: actions/deploy-pages@v4
