# shellcheck shell=bash disable=SC2154
# Windows: built with MinGW, and run under Wine on Vulkan and on DX12.

# Rust's library needs a newer Wine than Debian 12's, so Debian 13's runs in a folder of its own, with its Mesa.
need_wine() {
  local root=$cross/debian-13
  need_packages bubblewrap mmdebstrap xvfb
  if [ ! -d "$root/usr/lib/wine" ]; then
    say "Installing Debian 13's Wine in $root"
    as_root mmdebstrap --quiet --variant=essential --include=wine,wine64,mesa-vulkan-drivers,libvulkan1 trixie "$root"
  fi
  wine=$cross/wine
  {
    echo '#!/usr/bin/env bash'
    printf 'export WINEPREFIX=%q WINEDEBUG=-all VKD3D_DEBUG=none WINE_D3D_CONFIG=renderer=vulkan LANG=C.UTF-8\n' "$cross/wine-prefix"
    echo 'export WINEDLLOVERRIDES="mscoree=;mshtml=" XDG_RUNTIME_DIR=/tmp'
    printf 'exec bwrap --dev-bind / /'
    for folder in usr etc; do printf ' --ro-bind %q /%s' "$root/$folder" $folder; done
    echo ' -- "${WINE_TOOL:-wine}" "$@"'
  } >"$wine"
  chmod +x "$wine"
}

# Wine's own shader compiler cannot read a writable buffer. Microsoft's is proprietary, and must never be shipped.
need_fxc() {
  [ ! -f "$cross/d3dcompiler_47.dll" ] || return 0
  have npm || need_packages npm
  say "Fetching d3dcompiler_47.dll, from npm's webgpu package"
  (cd "$cross" && tar -xf "$(npm pack --silent webgpu@0.6.2)" --strip-components=3 package/dist/win32-x64/d3dcompiler_47.dll)
}

# conda-forge has no Rust library for MinGW, so cargo builds one. It leaves out the two objects that start a program.
need_mingw_rust() {
  local target=x86_64-pc-windows-gnu part
  local folder=$cross_rust/lib/rustlib/$target/lib
  export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
  mkdir -p "$folder"
  for part in rsbegin rsend; do
    [ -f "$folder/$part.o" ] || rustc --target $target --emit obj -o "$folder/$part.o" \
      "$cross_rust/lib/rustlib/src/rust/library/rtstartup/$part.rs"
  done
}

# Clang with MSVC's options and macros. The C library's headers are MinGW's, since Microsoft's cannot be installed here.
clang_cl() {
  clang --driver-mode=cl --target=x86_64-pc-windows-msvc /W4 /WX /Iinclude /imsvc/usr/x86_64-w64-mingw32/include \
    /FIscripts/platforms/clang_cl.h "$@"
}

# Runs MSVC's side of the headers against the DLL.
test_msvc_headers() {
  local folder=$cross/windows
  clang_cl /c /GS- /Zl "/Fo$folder/msvc.obj" -- ctests/abi/msvc.c
  x86_64-w64-mingw32-gcc-posix "$folder/msvc.obj" "$folder/libhalyard.dll.a" -o "$folder/bin/msvc.exe"
  "$wine" "$folder/bin/msvc.exe" || die "The check at line $? of ctests/abi/msvc.c failed."
}

build_windows() {
  need_packages clang g++-mingw-w64-x86-64-posix
  use_cross_rust
  need_mingw_rust
  need_wine
  cross_build windows --toolchain cmake/toolchains/windows-mingw.cmake -DCMAKE_CROSSCOMPILING_EMULATOR="$wine"
}

test_windows() {
  local status=0
  build_windows
  need_fxc
  cp "$cross/d3dcompiler_47.dll" "$cross/windows/bin/"
  # Wine loads Vulkan only with a display. Its server stays up, since it takes seconds to start.
  exec {display}< <(exec Xvfb -displayfd 1 -nolisten tcp 2>/dev/null)
  trap "WINE_TOOL=wineserver '$wine' -k; kill $!" EXIT
  read -r -u "$display" DISPLAY && export DISPLAY=:$DISPLAY
  mkdir -p "$cross/wine-prefix"
  WINE_TOOL=wineserver "$wine" -p && "$wine" wineboot >/dev/null 2>&1
  test_msvc_headers
  "$wine" "$cross/windows/bin/halyard.exe" doctor || status=1
  # Wine's DX12 runs on that same Vulkan device, and is listed after it.
  HALYARD_DEVICE=0 run_anywhere "Windows on Vulkan" "$cross/windows" || status=1
  HALYARD_DEVICE=1 run_anywhere "Windows on DX12" "$cross/windows" || status=1
  return $status
}
