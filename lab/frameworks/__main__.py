"""Compares gpudoctor with real CUDA builds from conda-forge, broken over a stand-in driver."""

import sys
from pathlib import Path

from lab.common import options, runner
from lab.frameworks import driver, install, scenarios


def main() -> int:
    work = Path.home() / ".cache" / "gpudoctor-lab"
    chosen = options.parser(__doc__, work, min(options.cores(), 8)).parse_args()
    if not chosen.list:
        install.install_all(chosen.work)
        driver.build(chosen.work)
    return runner.run(scenarios.suite(chosen.work), chosen)


if __name__ == "__main__":
    sys.exit(main())
