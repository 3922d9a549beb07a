"""Runs generated kernels on Vulkan, on the portable back end and as packed WGSL.

All three must give exactly what a model on the host gives. The cases stay in FOLDER, as cases for
`halyard run`.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
from pathlib import Path
from random import Random

import control
import conversions
import integers
import memory
import others
from assembly import GROUP, Case

FAMILIES = {
    "integers": integers.cases,
    "conversions": conversions.cases,
    "memory": memory.cases,
    "control": control.cases,
    "others": others.cases,
}


def save_words(path: Path, data: bytes) -> str:
    header = f"{{'descr': '<u4', 'fortran_order': False, 'shape': ({len(data) // 4},), }}".ljust(117) + "\n"
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data)
    return path.name


def write(case: Case, folder: Path, halyard: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kernel = folder / "kernel.spv"
    (folder / "kernel.spvasm").write_text(case.text)
    subprocess.run(["spirv-as", "--target-env", "vulkan1.1", folder / "kernel.spvasm", "-o", kernel], check=True)
    if case.optimize:
        subprocess.run(["spirv-opt", *case.optimize, kernel, "-o", kernel], check=True)
    if case.refusal:
        return
    bindings = [
        {"set": 0, "binding": number, "input": save_words(folder / f"in{number}.npy", data)}
        for number, data in enumerate(case.buffers)
        if data
    ]
    bindings[-1]["expect"] = save_words(folder / "out.npy", case.expected)
    launch = {"entry": 0, "workgroups": [case.invocations // GROUP, 1, 1], "constants": case.constants}
    launch |= {"bindings": bindings, "rtol": 0, "atol": 0}
    (folder / "case.json").write_text(json.dumps({"executable": kernel.name, **launch}))
    if case.has_wgsl:
        subprocess.run([halyard, "pack", kernel, "-o", folder / "packed.fb"], check=True)
        (folder / "packed.json").write_text(json.dumps({"executable": "packed.fb", **launch}))


def passes(case: Case, file: Path, halyard: str, portable: int) -> bool:
    saved = file.parent / "saved" / "out.npy"
    saved.unlink(missing_ok=True)
    environment = os.environ | {"HALYARD_PORTABLE": str(portable), "HALYARD_CACHE_DIR": ""}
    run = subprocess.run([halyard, "run", file, "--save", saved.parent], env=environment, check=False)
    if saved.exists():
        actual = memoryview(saved.read_bytes()[-len(case.expected) :]).cast("I")
        wrong = [
            (at, got, wanted)
            for at, (got, wanted) in enumerate(zip(actual, memoryview(case.expected).cast("I")))
            if got != wanted
        ]
        for at, got, wanted in wrong[:8]:
            print(f"  {case.describe(at)}: {got:#x}, not {wanted:#x}")
    is_right = run.returncode == 0 and saved.exists() and not wrong
    print("ok    " if is_right else "FAILED", f"{case.name}/{file.name} portable={portable}", flush=True)
    return is_right


def is_refused(case: Case, command: list[str], words: str) -> bool:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    is_right = run.returncode == 2 and words in run.stderr
    print("ok    " if is_right else "FAILED", case.name, run.stderr.strip(), flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("halyard")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    halyard, results = arguments.halyard, []
    device = subprocess.run([halyard, "devices"], capture_output=True, text=True, check=True).stdout
    workarounds = device.partition("workarounds:")[2].splitlines()[0].split()
    for case in FAMILIES[arguments.family](Random(arguments.seed)):
        folder = arguments.folder / case.name
        write(case, folder, halyard)
        if case.refusal:
            results.append(is_refused(case, [halyard, "translate", str(folder / "kernel.spv"), "--to=wgsl"], case.refusal))
            continue
        if case.refused_under and case.refused_under[0] in workarounds:
            results.append(is_refused(case, [halyard, "run", str(folder / "case.json")], case.refused_under[1]))
            case.on_vulkan = False
        routes = [("case.json", 0)] * case.on_vulkan + [("case.json", 1)] + [("packed.json", 0)] * case.has_wgsl
        results += [passes(case, folder / name, halyard, portable) for name, portable in routes]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
