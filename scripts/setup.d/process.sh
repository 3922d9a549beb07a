# shellcheck shell=bash
need_packages git locales valgrind
