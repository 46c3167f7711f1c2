name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test runs the released commit
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports-${{ matrix.python }}
          path: reports/

  lean:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The oldest, those that benchmarks and provers pin, and the newest.
        lean: [v4.9.0, v4.12.0, v4.15.0, v4.18.0, v4.21.0, v4.24.0, v4.27.0, v4.30.0, v4.34.1, stable]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Lean
        run: |
          curl -sSfL https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --default-toolchain none
          ~/.elan/bin/elan toolchain install leanprover/lean4:${{ matrix.lean }}
      - run: pip install -c requirements.lock -e '.[dev]'
      # The first test builds the REPL, which includes its trial.
      - run: pytest tests/lean/test_trial.py tests/lean/test_clients.py tests/lean/test_project.py
      - if: failure()
        run: cat ~/.cache/fourdmem/lean/repl/*/failed.log || true
