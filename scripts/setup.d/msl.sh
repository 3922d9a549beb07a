# shellcheck shell=bash
# The tests compile generated MSL as C++, with extensions that only clang has.
need_packages clang
