# shellcheck shell=bash
need_packages valgrind git
