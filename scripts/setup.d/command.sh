# shellcheck shell=bash
# The command's tests check `inspect` against spirv-dis.

need_packages python3 spirv-tools
