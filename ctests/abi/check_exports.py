"""Checks that the shared library exports exactly the listed symbols.

Usage: check_exports.py LIBRARY EXPORTS_TXT ABI_JSON
"""

import json
import sys
from pathlib import Path

import symbols


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    exported = symbols.dynamic(sys.argv[1], "--defined-only")
    listed = symbols.listed(sys.argv[2])
    abi = json.loads(Path(sys.argv[3]).read_text(encoding="utf-8"))
    required = {
        name
        for section in ("public", "webgpu")
        for header in abi[section]["functions"].values()
        for name in header
    }
    foreign = {name for name in exported if not name.startswith(("iree_", "halyard_"))}
    symbols.fail_on(
        {
            "exported but not listed": exported - listed,
            "listed but not exported": listed - exported,
            "in abi.json but not exported": required - exported,
            "exported with another prefix": foreign,
        }
    )
    print(f"{len(exported)} symbols exported, {len(required)} of them from abi.json")


if __name__ == "__main__":
    main()
