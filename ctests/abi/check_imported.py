"""Checks that some test program imports each exported function.

Usage: check_called.py EXPORTS_TXT TEST_BINARY...
"""

import sys

import symbols


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    listed = symbols.listed(sys.argv[1])
    imported: set[str] = set()
    for program in sys.argv[2:]:
        imported |= symbols.dynamic(program, "--undefined-only")
    symbols.fail_on({"imported by no test program": listed - imported})
    print(f"all {len(listed)} exported functions are imported by a test program")


if __name__ == "__main__":
    main()
