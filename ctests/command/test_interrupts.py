"""A compiler that the command started must not outlive it."""

import os
import signal
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from harness import CommandTest


def eventually(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid: str) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Interrupts(CommandTest):
    def test_a_compiler_and_its_folder_go_with_the_command(self) -> None:
        compiler = self.folder / self.write("slow", '#!/bin/sh\nsleep 600 &\nsleep 0.3\necho $! >"$PID_FILE"\nwait\n')
        compiler.chmod(0o755)
        temporary, pid_file = self.folder / "it's $temporary", self.folder / "pid"
        temporary.mkdir()
        variables = {"TMPDIR": temporary, "PID_FILE": pid_file, "HALYARD_CLSPV": compiler, "HALYARD_IREE_COMPILE": compiler}
        environment = self.environment | {name: str(value) for name, value in variables.items()}
        for source in (self.write("k.cl", "kernel void f() {}"), self.write("m.mlir", "module {}")):
            # Ctrl-C signals a whole process group, and `kill` one process.
            for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)):
                with self.subTest(source=source, signal=number):
                    pid_file.write_text("")
                    job = subprocess.Popen(
                        [os.environ["HALYARD_COMMAND"], "compile", source, "-o", "out"],
                        cwd=self.folder,
                        env=environment,
                        start_new_session=True,
                        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                    )
                    self.assertTrue(eventually(lambda: pid_file.read_text().endswith("\n")))
                    send(job.pid, number)
                    self.assertEqual(job.wait(), -number)
                    self.assertTrue(eventually(lambda: not is_running(pid_file.read_text().strip())))
                    self.assertTrue(eventually(lambda: not any(temporary.iterdir())))


if __name__ == "__main__":
    unittest.main()
