# shellcheck shell=bash disable=SC2154
# Exports HALYARD_IREE_COMPILE. Unless it already names IREE's compiler, that is the one from PyPI.

need_iree_compiler() {
  local venv=$build/tools/python
  [ -z "${HALYARD_IREE_COMPILE:-}" ] || return 0
  need_python_linters
  export HALYARD_IREE_COMPILE=$venv/bin/iree-compile
  if "$venv/bin/python" -c 'import iree.compiler, onnx' 2>/dev/null; then return; fi
  say "Installing IREE's compiler in $venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: 'iree-base-compiler[onnx]==3.14.0'
}
need_iree_compiler
