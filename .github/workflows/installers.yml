name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # A bundle needs a C library no older than its builder's, so the builder must not move on with the runner.
    container:
      image: debian:12
      # The tests of working offline make a network namespace.
      options: --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    timeout-minutes: 90
    steps:
      - name: Install Python and the build tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends binutils ca-certificates git libpython3.11 python3 xz-utils
      - uses: actions/checkout@v4
      - name: Check and test
        run: |
          python3 installer/bootstrap.py check
          python3 installer/bootstrap.py test --no-skips --expect-skip=../shared
      - name: Build, and self-test the bundle
        run: python3 installer/bootstrap.py build
      - name: Install the package, and self-test it
        run: |
          apt-get install --yes --no-install-recommends ./dist/*.deb xauth xvfb
          xvfb-run counterlens --self-test
      - uses: actions/upload-artifact@v4
        with:
          name: counterlens-Linux
          path: dist/
          compression-level: 0
          if-no-files-found: error

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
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
