# shellcheck shell=bash
# Sourced by the other scripts, from the top of the checkout. Each need_* function
# installs only what is missing, and says so.

build=$(realpath -m "${HALYARD_BUILD_DIR:-build}")
flatc_version=25.12.19
cores=$(getconf _NPROCESSORS_ONLN)

say() { printf '==> %s\n' "$*" >&2; }
die() { say "$@"; exit 2; }
have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

need_packages() {
  if ! have dpkg-query; then
    say "This is not Debian, so nothing is installed. Its packages would be: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) = installed* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || have sudo || die "As root, run: apt-get install ${missing[*]}"
  say "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Mesa brings lavapipe, which runs Vulkan on the CPU. Halyard prefers a real GPU where there is one.
need_build_tools() {
  need_packages build-essential ca-certificates libvulkan1
  have cmake || need_packages cmake
  compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
    need_packages mesa-vulkan-drivers
  need_rust
}

need_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || found=0
  if printf '%s\n' "$wanted" "$found" | sort -C -V; then return; fi
  if ! have rustup && apt-cache show rustup 2>/dev/null | grep '^Package: rustup' >/dev/null; then
    need_packages rustup
  fi
  have rustup || die "Halyard needs Rust $wanted or later. Install it from https://rustup.rs and run this again."
  say "Installing Rust $wanted with rustup"
  rustup toolchain install "$wanted" --profile minimal --no-self-update
  export RUSTUP_TOOLCHAIN=$wanted
  PATH=$(dirname "$(rustup which cargo)"):$PATH
}

need_rust_linters() {
  if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then return; fi
  have rustup || die "The tests need rustfmt and clippy. Install them as you installed Rust."
  say "Installing rustfmt and clippy with rustup"
  rustup component add rustfmt clippy
}

need_python_linters() {
  linters=$build/tools/python/bin
  if "$linters/ruff" --version >/dev/null 2>&1 && "$linters/mypy" --version >/dev/null 2>&1; then return; fi
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
  say "Installing ruff and mypy in $build/tools/python"
  python3 -m venv --clear "$build/tools/python"
  "$linters/pip" install --quiet --disable-pip-version-check ruff==0.14.0 mypy==1.18.2
}

# Exports FLATC, or leaves it empty where there is no way to get that version. Debian's is older,
# and writes different code.
need_flatc() {
  local candidate own=$build/tools/flatc
  [ -z "${FLATC:-}" ] || return 0
  export FLATC=
  for candidate in flatc "$own/bin/flatc"; do
    if [ "$("$candidate" --version 2>/dev/null)" = "flatc version $flatc_version" ]; then
      FLATC=$candidate
      return
    fi
  done
  have micromamba || return 0
  say "Installing flatc $flatc_version from conda-forge in $own"
  micromamba create --quiet -y -p "$own" -c conda-forge "flatbuffers=$flatc_version"
  FLATC=$own/bin/flatc
}

# Everything that the tests under ctests/ run, with a file in setup.d/ for each area that needs more.
need_test_tools() {
  local area
  need_packages glslang-tools mesa-vulkan-drivers pkgconf vulkan-validationlayers
  need_python_linters
  for area in scripts/setup.d/*.sh; do source "$area"; done
}

# Arguments go to `cmake --build`. With every cargo feature, it shares its compiled library with `cargo test`.
build_with_cmake() {
  say "Building in $build"
  cmake -S . -B "$build" --log-level=WARNING -DHALYARD_CARGO="$(command -v cargo)" -DHALYARD_CARGO_FEATURES=wgpu-31 \
    -DHALYARD_CARGO_TARGET_DIR="$(realpath -m "${CARGO_TARGET_DIR:-target}")" &&
    cmake --build "$build" --parallel "$cores" "$@"
}
