# shellcheck shell=bash disable=SC2154
# Exports HALYARD_DAWN_PYTHON, a Python with PyPI's wgpudawn: a build of Dawn, which checks our WGSL.

need_packages spirv-tools

need_dawn() {
  local venv=$build/tools/python
  [ -z "${HALYARD_DAWN_PYTHON:-}" ] || return 0
  need_python_linters
  if ! "$venv/bin/python" -c 'import wgpudawn' 2>/dev/null; then
    say "Installing wgpudawn in $venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: wgpudawn==0.32.0.4 ||
      die "wgpudawn has no wheel for this Python. Set HALYARD_DAWN_PYTHON to one that has it."
  fi
  export HALYARD_DAWN_PYTHON=$venv/bin/python
}
need_dawn
