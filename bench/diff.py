"""Times `gpudoctor diff` on copies of a report: python3 bench/diff.py REPORT [COUNT...]."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parent.parent / "gpudoctor"


def measure(report, count, odd_every):
    with tempfile.TemporaryDirectory() as folder:
        for node in range(count):
            kernel = f"6.8.{node}" if node % odd_every == 0 else "6.5.0"
            report["snapshot"]["machine"]["kernel"] = kernel
            Path(folder, f"node{node}.json").write_text(json.dumps(report, indent=2))
        start = time.monotonic()
        child = subprocess.Popen([LAUNCHER, "diff", folder], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
    if status:
        sys.exit("diff failed")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{count} reports, 1 in {odd_every} odd:", end=" ")
    print(f"{wall:.1f} s, {cpu:.1f} s CPU, {usage.ru_maxrss >> 10} MiB")


if __name__ == "__main__":
    subprocess.run([LAUNCHER, "--version"], check=True)
    sample = json.loads(Path(sys.argv[1]).read_text())
    for size in map(int, sys.argv[2:] or (1000, 10000)):
        for every in (100, 1):
            measure(sample, size, every)
