"""Finds the parts of this machine that the scenarios use. A missing one skips its scenarios."""

import os
import shutil
import subprocess
from pathlib import Path

from lab.common.sandbox import Unavailable


def active_venv() -> Path | None:
    candidates = [os.environ.get("VIRTUAL_ENV")]
    candidates += [os.path.dirname(folder) for folder in os.get_exec_path()]
    return next((Path(c) for c in candidates if c and Path(c, "pyvenv.cfg").exists()), None)


def in_toolkit(name: str) -> Path:
    nvcc = shutil.which("nvcc")
    roots = [os.environ.get("CUDA_HOME"), nvcc and Path(nvcc).resolve().parent.parent]
    for root in filter(None, [*roots, "/usr/local/cuda"]):
        if Path(root, name).exists():
            return Path(root, name)
    raise Unavailable(f"no toolkit has {name}")


def system_library(soname: str) -> Path:
    ldconfig = shutil.which("ldconfig") or "/sbin/ldconfig"
    for line in _output(ldconfig, "-p").splitlines():
        if line.split()[:1] == [soname]:
            return Path(line.partition("=> ")[2])
    raise Unavailable(f"the loader's cache has no {soname}")


def system_cudnn() -> Path:
    return system_library("libcudnn.so.9").resolve().with_name("libcudnn.so.9")


def gpu_uuids() -> list[str]:
    return _output("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()


def _output(*command: str) -> str:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=20, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(f"{command[0]} gave no answer: {error}") from None
