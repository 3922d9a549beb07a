# The Linux job is what .ci/run does everywhere. The macOS and Windows jobs have NOT been run yet:
# on those systems the code has only been type-checked.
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

  other:
    name: ${{ matrix.os }} (not yet run)
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    continue-on-error: true
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -DHALYARD_BUILD_TESTS=OFF
      - run: cmake --build build --config Release
      - run: cmake --install build --config Release --prefix installed
      - run: installed/bin/halyard devices
      - run: installed/bin/halyard run ctests/corpus/iree/matmul-2024/case.json
      - run: installed/bin/halyard run ctests/corpus/tvm/webgpu_softmax/case-module.json
