"""Checks that Dawn makes a compute pipeline of the WGSL for every kernel under the given folders.

Dawn's null back end needs no GPU, and still parses, resolves and validates as Chromium does.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import wgpudawn  # type: ignore[import-not-found, import-untyped, unused-ignore]

# What docs/translation.md says has no WGSL, by the words of its refusal.
REFUSALS: tuple[str, ...] = ("64-bit integers", "device addresses", "cooperative matrices", "variable pointers", "which wgpu lacks")
REFUSALS += ("too new", "`Aliased`", "between workgroups", "subgroup barrier")
REFUSALS += ("OpImageTexelPointer", "OpMemoryBarrier", "OpReadClockKHR")


def main(halyard: str, *folders: str) -> int:
    os.environ["WGPU_BACKEND_TYPE"] = "Null"
    adapter = wgpudawn.gpu.request_adapter_sync()
    device = adapter.request_device_sync(required_features=["shader-f16", "subgroups"], required_limits=adapter.limits)
    accepted, failed = 0, 0
    for file in sorted(file for folder in folders for file in Path(folder).rglob("case.json")):
        case = json.loads(file.read_text())
        if "expect_error" in case or "model" in case:
            continue
        command = [halyard, "translate", file.parent / case["executable"], "--to=wgsl", f"--entry={case.get('entry', 0)}"]
        command += [f"--set={name}={value}" for name, value in case.get("specializations", {}).items()]
        translation = subprocess.run(command, capture_output=True, text=True, check=False)
        if translation.returncode != 0:
            is_known = any(words in translation.stderr for words in REFUSALS)
            print("refused" if is_known else "FAILED ", file.parent, translation.stderr.strip())
            failed += not is_known
            continue
        try:
            module = device.create_shader_module(code=translation.stdout)
            device.create_compute_pipeline(layout="auto", compute={"module": module})
            accepted += 1
        except wgpudawn.GPUError as error:
            # This limit is the null device's, and is checked after the code has passed.
            is_limit = "total use of workgroup storage" in str(error)
            print("too big" if is_limit else "FAILED ", file.parent, str(error)[:2000])
            failed += not is_limit
    print(f"{accepted} accepted, {failed} failed")
    return 0 if accepted and not failed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
