# shellcheck shell=bash disable=SC2154
# Other Vulkan drivers for this machine, on the build that scripts/test makes.

# SwiftShader comes with Chromium, of which only those two files are unpacked.
test_swiftshader() {
  local folder=$cross/swiftshader
  if [ ! -f "$folder/vk_swiftshader_icd.json" ]; then
    say "Unpacking SwiftShader from Debian's chromium-common in $folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq chromium-common &&
      dpkg-deb --fsys-tarfile ./*.deb | tar -x --strip-components=4 --wildcards '*swiftshader*' && rm ./*.deb)
  fi
  VK_DRIVER_FILES=$folder/vk_swiftshader_icd.json on_this_build SwiftShader "$@"
}

test_lavapipe() {
  local folder=$cross/lavapipe-26
  from_conda --deps "$folder" mesa-lavapipe=26.2.3
  VK_DRIVER_FILES=$(echo "$folder"/share/vulkan/icd.d/lvp_icd*.json) on_this_build "lavapipe 26" "$@"
}

# Debian's validation layer is older than these drivers, and takes their extensions for mistakes.
on_this_build() {
  export VK_LOADER_LAYERS_DISABLE=VK_LAYER_KHRONOS_validation
  "$build/bin/halyard" doctor
  run_anywhere "$1" "$build" "${@:2}"
}
