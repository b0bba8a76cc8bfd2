# This workflow has never run. Fieldwork has been tested on Linux only, and many tests use `sh` and symlinks,
# so expect failures on macOS and more on Windows.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  TURBO_TELEMETRY_DISABLED: 1
  npm_config_update_notifier: false

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare bytes, and Git for Windows would change the line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - id: install
        run: npm ci --no-audit --no-fund
      - run: npm test -- --continue
      # Tests that need a missing outside component, such as bubblewrap or a real agent, skip themselves.
      - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm run test:slow -- --continue
