name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a C library no older than its builder's.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build, and self-test the bundle
        run: python installer/bootstrap.py build

      - name: Install the package, and self-test it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./dist/*.deb xvfb
          xvfb-run counterlens --self-test
      - name: Run the installer, self-test and uninstall
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Counterlens"
          Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait
          & "$folder\counterlens.exe" --self-test
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path "$folder\_internal") { throw "The uninstaller left the program behind." }
      - name: Mount the disk image, and self-test it
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/image"
          "$RUNNER_TEMP/image/Counterlens.app/Contents/MacOS/counterlens" --self-test

      - uses: actions/upload-artifact@v4
        with:
          name: counterlens-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
