name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", versions: lowest }
          - { python: "3.11", versions: newest }
          - { python: "3.x", versions: newest }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install the sandbox, and the programs that the tests use
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles netcat-openbsd nginx-light cmake maven
          sudo apparmor_parser --replace /usr/share/apparmor/extra-profiles/bwrap-userns-restrict
      - name: Pin each dependency to its floor
        if: matrix.versions == 'lowest'
        run: |
          python .ci/requirements.py --lowest cluster gym recordings >"$RUNNER_TEMP/lowest.txt"
          echo "PIP_CONSTRAINT=$RUNNER_TEMP/lowest.txt" >>"$GITHUB_ENV"
      - run: make lint
        if: matrix.versions == 'newest' && matrix.python == '3.11'
      - run: make test

  elsewhere:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.x"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable ".[test]"
      # A core that was only partly built has more words on this line. Windows ends it with a CR.
      - run: 'python -m maifi_udp --version | tr -d "\r" | grep -x "core: compiled"'
      - run: python -m pytest --numprocesses 2 @tests/portable.txt

  wheels:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - run: python -m pip install "cibuildwheel>=4.4,<5"
      - run: python -m cibuildwheel --output-dir wheels
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.system }}
          path: wheels/*.whl
