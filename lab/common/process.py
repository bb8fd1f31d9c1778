"""Runs a child with a deadline, and leaves none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool

    @property
    def ending(self) -> str:
        if self.timed_out:
            return f"no answer in {self.seconds:.0f} s"
        return signal.Signals(-self.status).name if self.status < 0 else f"exit {self.status}"


def run(command: list, variables: dict[str, str], timeout: float, cwd=None) -> Result:
    """Output goes to files, so that a grandchild holding it open cannot block the caller."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            env=variables,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        deadline = threading.Timer(timeout, _kill_group, [child.pid])
        deadline.start()
        try:
            status = child.wait()
        finally:
            deadline.cancel()
            _kill_group(child.pid)
        seconds = time.perf_counter() - start
        return Result(status, _text(out), _text(err), seconds, seconds >= timeout)


def _kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def _text(file) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
