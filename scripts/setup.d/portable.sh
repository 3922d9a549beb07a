# shellcheck shell=bash
# CI also type-checks the platforms that it cannot run on.

[ -z "${CI:-}" ] || scripts/check-targets
