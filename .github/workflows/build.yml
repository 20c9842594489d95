name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, os: ubuntu-latest }
          - { system: windows, os: windows-latest }
          - { system: macos, os: macos-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Run every check
        if: matrix.system == 'linux'
        run: bash .ci/run
      - name: Run the tests
        if: matrix.system != 'linux'
        run: python installer/bootstrap.py test

      - name: Install NSIS
        if: matrix.system == 'windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Build
        run: |
          python -m pip install -c installer/constraints.txt ".[installer]"
          python -m installer.build ${{ matrix.system }}

      - name: Run the demo from the archive
        if: matrix.system != 'windows'
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/slgui/slgui" demo
      - name: Install, and run the demo
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist/*-setup.exe).FullName -ArgumentList /S -Wait
          & "$env:LOCALAPPDATA\Programs\slgui\slgui.cmd" demo

      - uses: actions/upload-artifact@v4
        with:
          name: slgui-${{ matrix.system }}
          path: dist/
