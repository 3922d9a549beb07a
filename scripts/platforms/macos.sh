# shellcheck shell=bash disable=SC2154
# macOS on Arm: the library, the command and the tests are compiled and linked, and nothing is run.
#
# There is no Apple SDK here. Zig has macOS's C and C++ headers and the symbols of libSystem. The other libraries are
# stubs, so the link shows that CMake names each library that is needed, but not that a symbol exists on a Mac.

# Writes the stub $1, for the library that is installed as $2. The other arguments are its symbols.
write_stub() {
  mkdir -p "$(dirname "$1")"
  printf -- '--- !tapi-tbd\ntbd-version: 4\ntargets: [arm64-macos]\ninstall-name: %s\nexports:\n  - targets: [arm64-macos]\n    symbols: [%s]\n...\n' \
    "$2" "$(IFS=, && echo "${*:3}")" >"$1"
}

write_framework() {
  write_stub "$sdk/System/Library/Frameworks/$1.framework/$1.tbd" "/System/Library/Frameworks/$1.framework/$1" "${@:2}"
}

# The symbols that the archives need, and that match $1.
needed() { grep -E "$1" "$sdk/needed.txt" || true; }

# shellcheck disable=SC2046
write_stubs() {
  llvm-nm --undefined-only --just-symbol-name "$@" 2>/dev/null | sort -u |
    comm -23 - <(llvm-nm --defined-only --just-symbol-name "$@" 2>/dev/null | sort -u) >"$sdk/needed.txt"
  write_stub "$sdk/usr/lib/libc++.tbd" /usr/lib/libc++.1.dylib $(needed '^__Z(NK?St|St|T[VTIS]N?St|[nd][wal])|^___cxa_(guard|pure)')
  write_stub "$sdk/usr/lib/libobjc.tbd" /usr/lib/libobjc.A.dylib $(needed '^_(objc|class|sel|object|protocol|method|ivar)_')
  write_stub "$sdk/usr/lib/libiconv.tbd" /usr/lib/libiconv.2.dylib _iconv
  write_framework Metal $(needed '^_MTL')
  write_framework Foundation $(needed '^_NS')
  write_framework QuartzCore $(needed '^_k?CA')
  write_framework CoreGraphics $(needed '^_k?CG')
  write_framework CoreFoundation $(needed '^_k?CF')
}

need_sdk() {
  local zig=$cross/zig/ziglang name
  sdk=$cross/macos-sdk
  need_packages clang llvm
  need_python_linters
  [ -x "$zig/zig" ] || "$linters/pip" install --quiet --disable-pip-version-check --target "$cross/zig" ziglang==0.15.2
  mkdir -p "$sdk/usr/lib" "$sdk/bin"
  for name in System c m pthread dl; do cp "$zig/lib/libc/darwin/libSystem.tbd" "$sdk/usr/lib/lib$name.tbd"; done
  # Zig compiles. Clang links, with the linker that comes with Rust, since Zig's takes no list of exports.
  for name in cc c++; do
    cat >"$sdk/bin/$name" <<SCRIPT
#!/usr/bin/env bash
words=()
for word; do [[ \$word = --target=* ]] || words+=("\$word"); done
[[ " \$* " != *" -"[cE]" "* ]] || exec "$zig/zig" $name -target aarch64-macos -fno-sanitize=undefined "\${words[@]}"
exec clang --target=arm64-apple-macos11 -isysroot "$sdk" -fuse-ld=lld -B "$cross_rust/lib/rustlib/$(uname -m)-unknown-linux-gnu/bin/gcc-ld" "\${words[@]}"
SCRIPT
    chmod +x "$sdk/bin/$name"
  done
}

test_macos() {
  use_cross_rust
  need_sdk
  export SDKROOT=$sdk
  local options=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64 -DCMAKE_OSX_SYSROOT="$sdk"
    -DCMAKE_C_COMPILER="$sdk/bin/cc" -DCMAKE_CXX_COMPILER="$sdk/bin/c++" -DCMAKE_AR="$(command -v llvm-ar)"
    -DCMAKE_INSTALL_NAME_TOOL="$(llvm-config --bindir)/llvm-install-name-tool")
  cross_build macos "${options[@]}"
  say "macOS: linked, with $(llvm-nm --extern-only --defined-only "$cross/macos/libhalyard.dylib" | wc -l) exports"
}
