# The Linux job is what .ci/run does everywhere. The others have NOT been run yet: docs/platforms.md says what
# has.
name: CI
on: [push, pull_request]

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/halyard-ci
          key: linux-${{ hashFiles('Cargo.lock') }}
      - run: .ci/run

  # The runners have no GPU of their own: macOS has a virtual one, and Windows has WARP, which runs DX12 on the CPU.
  tests:
    name: ${{ matrix.os }} (not yet run)
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, generator: Unix Makefiles, target: aarch64-apple-darwin }
          - { os: windows-2025, generator: MinGW Makefiles, target: x86_64-pc-windows-gnu }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      HALYARD_TEST_MAY_REFUSE: 1
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tests
          create-args: glslang spirv-tools
      - run: rustup target add ${{ matrix.target }}
      - run: cmake -S . -B build -G "${{ matrix.generator }}" -DHALYARD_TEST_VALIDATION=OFF
      - run: cmake --build build --parallel 4
      - run: build/bin/halyard doctor
      # The programs of opencl/ need a clspv to build their kernels. The corpus has its own already built.
      - run: ctest --test-dir build -L anywhere -E '^opencl[.]' --no-tests=error --output-on-failure

  # The C tests need GCC or Clang.
  msvc:
    name: Visual Studio (not yet run)
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build
      - run: cmake --build build --config Release
      - run: cmake --install build --prefix installed
      - run: installed/bin/halyard doctor
      - run: build/bin/Release/model examples/model/model.vmfb
