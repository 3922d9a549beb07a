#!/usr/bin/env python3
"""Times models' cases under Halyard and under IREE's Vulkan driver, and prints one Markdown table."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# The drivers' own shader caches would hide a cold start.
UNCACHED = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true", "HALYARD_CACHE_DIR": ""}
COLUMNS = [
    "Call (ms)",
    "IREE",
    "Ratio",
    "First result (s)",
    "From the cache",
    "IREE",
    "Peak host memory (MiB)",
    "IREE",
]


@dataclass
class Process:
    output: str
    seconds: float
    peak_mib: float


def run(*command: object, **environment: str) -> Process:
    start, parts = time.perf_counter(), [str(part) for part in command]
    with subprocess.Popen(parts, env=os.environ | UNCACHED | environment, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(parts)} failed:\n{output}")
    return Process(output, time.perf_counter() - start, usage.ru_maxrss / 1024)


def iree_flags(path: Path) -> list[str]:
    case, folder = json.loads(path.read_text()), path.parent
    inputs = [f"--input=@{folder / name}" for name in case["inputs"]]
    return ["--device=vulkan", f"--module={folder / case['model']}", f"--function={case['function']}", *inputs]


def measure(case: Path, halyard: Path, iree: Path, cache: str) -> list[float]:
    """One figure for each of COLUMNS. Halyard's runs also check the case's results."""
    [ours] = re.findall(r"^wall +\S+ ms +(\S+) ms", run(halyard, "run", case, "--repeat", 50).output, re.MULTILINE)
    timed = run(iree / "iree-benchmark-module", *iree_flags(case), "--benchmark_format=json", "--time_unit=ms")
    theirs = json.loads(timed.output)["benchmarks"][0]["real_time"]
    cold, warm = run(halyard, "run", case), run(halyard, "run", case, HALYARD_CACHE_DIR=cache)
    peer = run(iree / "iree-run-module", *iree_flags(case))
    call = [float(ours), theirs, float(ours) / theirs]
    return [*call, cold.seconds, warm.seconds, peer.seconds, cold.peak_mib, peer.peak_mib]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halyard", type=Path, help="the command")
    parser.add_argument("iree", type=Path, help="the folder iree/_runtime_libs of PyPI's iree-base-runtime")
    parser.add_argument("cases", type=Path, nargs="+", help="case files, whose models are .vmfb files")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many processes")
    options = parser.parse_args()
    print("| Model |", " | ".join(COLUMNS), "|\n|---|" + "--:|" * len(COLUMNS))
    for case in options.cases:
        with tempfile.TemporaryDirectory() as cache:
            run(options.halyard, "run", case, HALYARD_CACHE_DIR=cache)
            rounds = [measure(case, options.halyard, options.iree, cache) for _ in range(options.rounds)]
        medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
        cells = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in medians]
        print(f"| {case.parent.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
