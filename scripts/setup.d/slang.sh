# shellcheck shell=bash disable=SC2154
# Exports HALYARD_SLANGC. Unless it already names a slangc, that is the one in slangtorch, which Slang's makers put on PyPI.

need_slangc() {
  local folder=$build/tools/slang
  [ -z "${HALYARD_SLANGC:-}" ] || return 0
  export HALYARD_SLANGC=$folder/slangtorch/bin/slangc
  [ ! -x "$HALYARD_SLANGC" ] || return 0
  need_python_linters
  say "Installing slangc in $folder"
  "$linters/pip" install --quiet --disable-pip-version-check --only-binary :all: --no-deps --target "$folder" slangtorch==1.3.22 ||
    die "slangtorch has no wheel for this machine. Set HALYARD_SLANGC to a slangc program."
  chmod +x "$HALYARD_SLANGC"
}
need_slangc
