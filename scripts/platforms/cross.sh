# shellcheck shell=bash disable=SC2154
# What every other platform's build needs. Tools and build folders outlive the checkout, in HALYARD_CROSS_DIR.

cross=${HALYARD_CROSS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/halyard-cross}
mkdir -p "$cross"

# Installs conda-forge's packages in the folder $1, without their dependencies unless `--deps` comes first.
from_conda() {
  local options=(--no-deps)
  if [ "$1" = --deps ]; then options=() && shift; fi
  [ ! -d "$1/conda-meta" ] || return 0
  have micromamba || die "This needs micromamba, to install ${*:2}."
  say "Installing from conda-forge in $1: ${*:2}"
  micromamba create --quiet -y "${options[@]}" -p "$1" -c conda-forge "${@:2}"
}

# Puts first in PATH the oldest Rust that Halyard supports, with libraries for the other targets.
use_cross_rust() {
  local version=1.93.1 targets=("$(uname -m)-unknown-linux-gnu" aarch64-unknown-linux-gnu aarch64-apple-darwin x86_64-pc-windows-msvc)
  local packages=(rust rust-src "${targets[@]/#/rust-std-}")
  cross_rust=$cross/rust-$version
  from_conda "$cross_rust" "${packages[@]/%/=$version}"
  export PATH=$cross_rust/bin:$PATH CARGO_TARGET_DIR=$cross/target
}

# Builds the library, examples and tests in $cross/$1. The other arguments are CMake's. Rust is optimised less than
# usual, since these builds run little.
cross_build() {
  local folder=$cross/$1
  need_packages glslang-tools spirv-tools
  source scripts/setup.d/opencl.sh
  # CMake refuses a folder that another checkout made.
  grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$folder/CMakeCache.txt" || rm -rf "$folder"
  say "Building in $folder"
  cmake -S . -B "$folder" --log-level=WARNING -DHALYARD_TEST_VALIDATION=OFF -DHALYARD_CARGO="$cross_rust/bin/cargo" "${@:2}"
  CARGO_PROFILE_RELEASE_OPT_LEVEL=${rust_optimisation:-0} cmake --build "$folder" --parallel "$cores"
}

# Runs the tests of the build folder $2 that need no tool of this machine's, under the title $1, and counts the results.
# The other arguments are CTest's. A test may meet a refusal that names what the device lacks, but never a wrong value.
run_anywhere() {
  local title=$1 folder=$2 log=$2/Testing/Temporary/LastTest.log status=0
  say "Testing $title"
  HALYARD_TEST_MAY_REFUSE=1 ctest --test-dir "$folder" -j"$cores" -L anywhere --no-tests=error --output-on-failure "${@:3}" || status=$?
  say "$title: $(grep -c '^case: right' "$log") cases right and $(grep -c '^case: refused' "$log") refused;" \
    "$(grep -c '^ok ' "$log") C tests right and $(grep -c '^refused ' "$log") refused"
  return $status
}
