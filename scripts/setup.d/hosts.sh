# shellcheck shell=bash disable=SC2154
# What the tests need to be hosts: Vulkan's headers, and HALYARD_WGPU_NATIVE, a folder with webgpu.h
# and libwgpu_native-release.so. Unless that is set, it is the one in PyPI's wgpu.

need_packages libvulkan-dev

need_wgpu_native() {
  local folder=$build/tools/wgpu-native
  [ -z "${HALYARD_WGPU_NATIVE:-}" ] || return 0
  export HALYARD_WGPU_NATIVE=$folder/wgpu/resources
  [ ! -f "$HALYARD_WGPU_NATIVE/webgpu.h" ] || return 0
  need_python_linters
  say "Installing wgpu-native in $folder"
  "$linters/pip" install --quiet --disable-pip-version-check --only-binary :all: --no-deps --target "$folder" wgpu==0.33.0
}
need_wgpu_native
