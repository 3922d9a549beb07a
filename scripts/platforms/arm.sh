# shellcheck shell=bash disable=SC2154
# Linux on 64-bit Arm: run under qemu, on Debian 13's lavapipe for Arm.

# Debian 12's lavapipe crashes in LLVM 15 on a kernel that unpacks halves.
need_arm_root() {
  arm_root=$cross/debian-13-arm64
  need_packages g++-aarch64-linux-gnu mmdebstrap qemu-user
  [ ! -d "$arm_root/usr/share/vulkan" ] || return 0
  say "Unpacking Debian 13's lavapipe for Arm in $arm_root"
  as_root mmdebstrap --quiet --variant=extract --architectures=arm64 --include=mesa-vulkan-drivers,libvulkan1 \
    trixie "$arm_root"
  as_root ln -s usr/lib "$arm_root/lib"
}

build_arm() {
  use_cross_rust
  need_arm_root
  rust_optimisation=1 cross_build arm --toolchain cmake/toolchains/linux-aarch64.cmake \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$(command -v qemu-aarch64)"
}

test_arm() {
  build_arm
  # qemu's default processor authenticates pointers, which takes most of its time.
  export QEMU_LD_PREFIX=$arm_root QEMU_CPU=neoverse-n1 VK_DRIVER_FILES
  VK_DRIVER_FILES=$(echo "$arm_root"/usr/share/vulkan/icd.d/lvp_icd*.json)
  run_anywhere "Arm" "$cross/arm"
}
