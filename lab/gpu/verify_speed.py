"""Times `verify` against its frameworks' scripts run alone, and holds its figures against torch's."""

import json
import statistics
import subprocess
import time
from argparse import Namespace
from pathlib import Path

from lab.gpu.scenarios import ALL

HERE = Path(__file__).parent
SCRIPTS = HERE.parents[1] / "src" / "main" / "resources" / "verify"


def run(venv: Path, options: Namespace) -> int:
    python = venv / "bin" / "python"
    verify = [*options.command, "verify", "--json", "--gpu", "0", "--python", str(venv)]
    commands = {"verify --quick": [*verify, "--quick"], "verify": verify}
    commands |= {name: [python, "-c", _script(name)] for name in ALL}
    seconds = {name: [] for name in commands}
    figures = []
    for turn in range(options.rounds + 1):
        for name, command in commands.items():
            start = time.perf_counter()
            output = _output(command, options.timeout)
            if name in ALL and "speedUp" not in output:
                print(f"{name}'s script did not reach its end, so there is nothing to time")
                return 1
            if turn:
                seconds[name].append(time.perf_counter() - start)
            if turn and name == "verify":
                figures.append(_figures(json.loads(output)))
    median = {name: statistics.median(times) for name, times in seconds.items()}
    for name, times in seconds.items():
        print(f"{name:18}{median[name]:7.2f} s   from {min(times):.2f} to {max(times):.2f}")
    ratio = median["verify"] / max(median[name] for name in ALL)
    print(f"verify takes {ratio:.2f} times the slowest script; medians of {options.rounds} rounds")
    sizes = [str(figures[0][name]) for name in ("bytes", "size")]
    theirs = json.loads(_output([python, HERE / "torch_figures.py", *sizes], options.timeout))
    for name, wanted in theirs.items():
        ours = [each[name] for each in figures]
        spread = f"from {min(ours) / wanted - 1:+.1%} to {max(ours) / wanted - 1:+.1%}"
        print(f"{name:18}{statistics.median(ours):9.1f}   torch {wanted:9.1f}   {spread}")
    return 0


def _script(name: str) -> str:
    parts = [(SCRIPTS / f"{each}.py").read_text() for each in ("common", name)]
    return "\n".join([*parts, "main(Work())"])


def _figures(report: dict) -> dict:
    rows = [each for each in report["measurements"] if each["layer"] in ("bandwidth", "cublas")]
    return {name: value for each in rows for name, value in each["figures"].items()}


def _output(command: list, timeout: float) -> str:
    """The lines of input grant the two permissions that a script waits for."""
    return subprocess.run(
        command, input="\n\n", capture_output=True, text=True, timeout=timeout, check=True
    ).stdout
