"""Compares gpudoctor with torch, JAX and CuPy on a real GPU, or times it."""

import sys
import tempfile
from pathlib import Path

from lab.common import options, runner
from lab.gpu import machine, scenarios, speed, verify_speed


def main() -> int:
    work = Path(tempfile.gettempdir(), "gpudoctor-lab")
    # A scenario runs its three frameworks side by side.
    parser = options.parser(__doc__, work, max(1, options.cores() // 3))
    parser.add_argument("--venv", type=Path, default=machine.active_venv(), help="what to break")
    parser.add_argument("--speed", action="store_true", help="time check against collect_env")
    parser.add_argument("--verify", action="store_true", help="compare, or time, verify as well")
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each, for --speed")
    parser.set_defaults(timeout=60)
    chosen = parser.parse_args()
    if chosen.list:
        return runner.run(scenarios.suite(Path()), chosen)
    if not chosen.venv or not (chosen.venv / "bin" / "python").exists():
        parser.error("activate a venv that holds torch, JAX and CuPy, or name it with --venv")
    venv = chosen.venv.resolve()
    if chosen.speed:
        return (verify_speed if chosen.verify else speed).run(venv, chosen)
    chosen.work.mkdir(parents=True, exist_ok=True)
    if chosen.work.stat().st_dev != venv.stat().st_dev:
        parser.error("--work must be on the venv's file system, since copies are hard links")
    return runner.run(scenarios.suite(venv), chosen)


if __name__ == "__main__":
    sys.exit(main())
