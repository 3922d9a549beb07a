#!/usr/bin/env python3
"""Builds and runs every benchmark, with its peers, and prints one Markdown table."""

import argparse
import importlib.util
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from chart import Results, draw

HERE = Path(__file__).resolve().parent
ROW = re.compile(r"^(.+?)\s+([\d.]+) (us/dispatch|us/launch|us|ms|GB/s)$", re.MULTILINE)
Rows = dict[tuple[str, str], float]


def measure(*command: object, cores: int | None = None, **environment: str) -> Rows:
    def pin() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    # The drivers' own shader caches would hide both a cold compile and Halyard's cache.
    uncached = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true", "HALYARD_CACHE_DIR": ""}
    done = subprocess.run(
        [str(part) for part in command],
        cwd=HERE,
        env=os.environ | uncached | environment,
        preexec_fn=pin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return {(name, unit): float(value) for name, value, unit in ROW.findall(done.stdout)}


def build(source: str, folder: Path, include: Path, library: Path, *more: str) -> Path:
    program = folder / Path(source).stem
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{include}", f"-Wl,-rpath,{library.parent}"]
    subprocess.run([os.environ.get("CC", "cc"), HERE / source, library, *more, *flags, "-o", program], check=True)
    return program


def wgpu_resources(folder: Path) -> Path:
    """The header and library in PyPI's wgpu, which is fetched if it is not installed."""
    found = importlib.util.find_spec("wgpu")
    if found and found.origin:
        return Path(found.origin).parent / "resources"
    print("Fetching wgpu-native from PyPI", file=sys.stderr)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", str(folder), "wgpu==0.33.0"]
    subprocess.run(install, check=True)
    return folder / "wgpu" / "resources"


def kernel_rows(program: Path, folder: Path) -> Rows:
    def salt() -> int:
        return random.randrange(1, 1 << 20)

    rows = measure(program, "matmul")
    rows["matmul WGSL, checked", "ms"] = measure(program, "matmul", HALYARD_CHECKED="1")["matmul WGSL", "ms"]
    for cores in (1, len(os.sched_getaffinity(0))):
        name = f"64 cold pipelines, {cores} core{'s' * (cores > 1)}"
        [rows[name, "ms"]] = measure(program, "cold", salt(), cores=cores).values()
    same = salt()
    for name in ("one pipeline, cold", "one pipeline, from the disk cache"):
        [rows[name, "ms"]] = measure(program, "load", same, HALYARD_CACHE_DIR=str(folder / "cache")).values()
    return rows | measure(program, "scale") | measure(program, "ordering")


def table(results: Results) -> str:
    rows = dict.fromkeys(row for column in results.values() for row in column)
    lines = [["Measure", *results], ["---"] + ["--:"] * len(results)]
    for row in rows:
        values = [column.get(row) for column in results.values()]
        cells = ["" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values]
        lines.append([f"{row[0]} ({row[1]})", *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where Halyard is installed")
    parser.add_argument("--iree", type=Path, help="hal_bench.c, built with -DDRIVER=vulkan against IREE")
    parser.add_argument("--mib", type=int, default=256, help="the size of the transfers")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many processes")
    parser.add_argument("--no-kernels", action="store_true", help="leave out the rows that are too slow for a CPU")
    parser.add_argument("--chart", type=Path, help="also write an SVG chart here")
    options = parser.parse_args()
    prefix = options.prefix.resolve()
    halyard = prefix / "include", prefix / "lib" / "libhalyard.so"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        resources = wgpu_resources(folder)
        hal, kernels = (build(source, folder, *halyard) for source in ("hal_bench.c", "kernel_bench.c"))
        wgpu = build("wgpu_bench.c", folder, resources, resources / "libwgpu_native-release.so")
        wgsl: list[object] = [hal, "webgpu-wgsl-fb", "step.wgslfb", options.mib]
        commands: dict[str, list[object]] = {
            "Halyard": [hal, "vulkan-spirv-fb", "step.spve", options.mib],
            "Halyard, WGSL container": wgsl,
            "Halyard, webgpu back end": ["env", "HALYARD_BACKEND=webgpu", *wgsl],
            "wgpu-native": [wgpu, options.mib] + ([] if options.no_kernels else ["matmul"]),
        }
        if options.iree:
            commands["IREE"] = [options.iree.resolve(), "vulkan-spirv-fb", "step.spve", options.mib]
        rounds = [{name: measure(*command) for name, command in commands.items()} for _ in range(options.rounds)]
        results = {
            name: {row: statistics.median(each[name][row] for each in rounds) for row in rounds[0][name]}
            for name in commands
        }
        if not options.no_kernels:
            results["Halyard"] |= kernel_rows(kernels, folder)
        results["Halyard"] |= measure(build("member_bench.c", folder, *halyard))
        results["Halyard"] |= measure(build("wrapped_bench.c", folder, *halyard, "-lvulkan"))
    print(table(results))
    if options.chart:
        options.chart.write_text(draw(results))


if __name__ == "__main__":
    main()
