"""What the two symbol checks share."""

import subprocess
import sys
from pathlib import Path


def listed(exports: str) -> set[str]:
    return set(Path(exports).read_text(encoding="utf-8").split())


def dynamic(binary: str, which: str) -> set[str]:
    """Names in the dynamic symbol table; `which` is one of nm's filters."""
    command = ["nm", "--dynamic", "--portability", which, "--", binary]
    table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    rows = [line.split() for line in table.stdout.splitlines()]
    # An absolute symbol names a symbol version, not code or data.
    return {row[0].partition("@")[0] for row in rows if row[1] != "A"}


def fail_on(faults: dict[str, set[str]]) -> None:
    lines = [f"{why}: {name}" for why in faults for name in sorted(faults[why])]
    if lines:
        sys.exit("\n".join(lines))
