# shellcheck shell=bash disable=SC2154
# macOS on Arm: the library, the command and the tests are compiled and linked by macos-compiler, and nothing is run.

need_macos_compilers() {
  local zig=$cross/zig/ziglang linkers language
  linkers=$cross_rust/lib/rustlib/$(uname -m)-unknown-linux-gnu/bin/gcc-ld
  sdk=$cross/macos-sdk
  need_packages clang llvm
  need_python_linters
  [ -x "$zig/zig" ] || "$linters/pip" install --quiet --disable-pip-version-check --target "$cross/zig" ziglang==0.15.2
  mkdir -p "$sdk"
  for language in cc c++; do
    printf '#!/usr/bin/env bash\nexec %q %q %q %s "$@"\n' "$PWD/scripts/platforms/macos-compiler" "$zig" "$linkers" "$language" >"$sdk/$language"
    chmod +x "$sdk/$language"
  done
}

test_macos() {
  use_cross_rust
  need_macos_compilers
  export SDKROOT=$sdk
  cross_build macos -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64 -DCMAKE_OSX_SYSROOT="$sdk" \
    -DCMAKE_C_COMPILER="$sdk/cc" -DCMAKE_CXX_COMPILER="$sdk/c++" -DCMAKE_AR="$(command -v llvm-ar)" \
    -DCMAKE_INSTALL_NAME_TOOL="$(llvm-config --bindir)/llvm-install-name-tool"
  say "macOS: linked, with $(llvm-nm --extern-only --defined-only "$cross/macos/libhalyard.dylib" | wc -l) exports"
}
