name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Tests and linters, with no prover
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: make test
      - run: make test-more-algorithms
      - run: sudo apt-get update && sudo apt-get install --yes valgrind
      - run: make constant-time
      - run: rustup target add thumbv7em-none-eabi
      - run: make lint

  check:
    name: Lean theorems, differential test, report and package
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: make
      - run: make report package
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: target/report
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: target/kemtls-*.tar.gz

  prove:
    name: Every claim and mutant, in Tamarin and ProVerif
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      - name: Install Tamarin
        run: |
          eval "$(/home/linuxbrew/.linuxbrew/bin/brew shellenv)"
          brew trust tamarin-prover/tap
          brew install tamarin-prover/tap/tamarin-prover
          echo "$(brew --prefix)/bin" >> "$GITHUB_PATH"
      - name: Install ProVerif
        run: |
          sudo apt-get update
          sudo apt-get install --yes opam libgtk2.0-dev graphviz
          opam init --yes --disable-sandboxing
          opam install --yes --confirm-level=unsafe-yes proverif.2.05
          opam var bin >> "$GITHUB_PATH"
      - run: make prove
      - name: Tests that need a prover
        run: scripts/test Tamarin && scripts/test ProVerif
